//! Reads a crate's modules, and works out which of them each path in their code leads to.
//!
//! It reads tokens and not a syntax tree, so that it also sees the paths inside macros.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The parts of a Rust path. A module's own path starts below `crate`.
pub type Segments = Vec<String>;

/// The keywords that come before an item's name.
const DEFINERS: [&str; 8] = ["const", "enum", "fn", "static", "struct", "trait", "type", "union"];
/// Ends the search where a name is imported from itself, as a macro is by `use name;`.
const MOST_REEXPORTS: usize = 8;

#[derive(Default)]
pub struct Module {
    /// Every path in the module's code, with each `use` tree spelt out.
    pub paths: Vec<Segments>,
    items: BTreeSet<String>,
    /// What each name that `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// The paths before `::*`.
    globs: Vec<Segments>,
}

#[derive(Default)]
pub struct Crate {
    pub modules: BTreeMap<Segments, Module>,
}

/// Where the tokens that are being read come from.
struct Scope {
    module: Segments,
    /// The directory that `#[path]` starts from.
    beside: PathBuf,
    /// The directory that holds the module's children.
    below: PathBuf,
}

impl Crate {
    pub fn read(root: &Path) -> Self {
        let mut found = Self::default();
        found.read_file(Vec::new(), root, true);
        found
    }

    fn read_file(&mut self, module: Segments, file: &Path, owns_directory: bool) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display()));
        let tokens = text.parse().unwrap_or_else(|error| panic!("cannot parse {}: {error}", file.display()));
        let beside = file.with_file_name("");
        let below = if owns_directory { beside.clone() } else { file.with_extension("") };
        self.read_tokens(&Scope { module, beside, below }, tokens, true);
    }

    /// `is_top_level` is false inside a function, an `impl` or any other brackets.
    fn read_tokens(&mut self, scope: &Scope, tokens: TokenStream, is_top_level: bool) {
        self.modules.entry(scope.module.clone()).or_default();
        let tokens = Vec::from_iter(tokens);
        let (mut rest, mut files) = (&tokens[..], Vec::new());
        while !rest.is_empty() {
            let module = self.modules.get_mut(&scope.module).expect("it was entered above");
            rest = match rest {
                [hash, TokenTree::Group(attribute), after @ ..] if is(hash, "#") => {
                    let text = attribute.stream().to_string().replace(' ', "");
                    if ["cfg(test)", "cfg(all(test,", "cfg(false)"].iter().any(|start| text.starts_with(start)) {
                        files.clear();
                        after_item(after)
                    } else {
                        let named = text.split("path=\"").nth(1).filter(|_| !text.starts_with("doc="));
                        files.extend(named.and_then(|name| name.split('"').next()).map(|name| scope.beside.join(name)));
                        after
                    }
                }
                [keyword, TokenTree::Ident(name), body, after @ ..] if is(keyword, "mod") => {
                    self.read_child(scope, &name.to_string(), body, std::mem::take(&mut files));
                    after
                }
                [keyword, after @ ..] if is(keyword, "use") && after.first().is_some_and(|next| !is(next, "<")) => {
                    let end = after.iter().position(|token| is(token, ";")).unwrap_or(after.len());
                    module.add_use_tree(Vec::new(), &after[..end]);
                    &after[end..]
                }
                [keyword, TokenTree::Ident(name), ..] if is_top_level && DEFINERS.iter().any(|it| is(keyword, it)) => {
                    module.items.insert(name.to_string());
                    &rest[1..]
                }
                [TokenTree::Ident(_), ..] => {
                    let (path, after) = split_path(rest);
                    module.paths.extend((path.len() > 1).then_some(path));
                    after
                }
                [TokenTree::Group(group), after @ ..] => {
                    self.read_tokens(scope, group.stream(), false);
                    after
                }
                _ => &rest[1..],
            };
        }
    }

    /// `body` is what follows `mod name`, and `files` are those that its attributes name.
    fn read_child(&mut self, parent: &Scope, name: &str, body: &TokenTree, files: Vec<PathBuf>) {
        let (module, below) = (child(&parent.module, name), parent.below.join(name));
        match body {
            TokenTree::Group(body) => {
                self.read_tokens(&Scope { module, beside: below.clone(), below }, body.stream(), true);
            }
            _ if !files.is_empty() => files.iter().for_each(|file| self.read_file(module.clone(), file, true)),
            _ if below.join("mod.rs").exists() => self.read_file(module, &below.join("mod.rs"), true),
            _ => self.read_file(module, &below.with_extension("rs"), false),
        }
    }

    /// The module that `path` leads to from `from`, after each one that only re-exports the item. Empty for a path
    /// into another crate.
    pub fn resolve(&self, from: &[String], path: &[String]) -> Vec<Segments> {
        self.follow(from, path, MOST_REEXPORTS)
    }

    fn follow(&self, from: &[String], path: &[String], reexports_left: usize) -> Vec<Segments> {
        let (mut at, mut rest) = (from.to_vec(), path);
        while let [name, after @ ..] = rest {
            match name.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.modules.contains_key(&child(&at, name)) => at.push(name.clone()),
                _ => break,
            }
            rest = after;
        }
        let mut passed = Vec::from_iter((rest.len() < path.len()).then(|| at.clone()));
        let (Some(left), [name, after @ ..]) = (reexports_left.checked_sub(1), rest) else { return passed };
        let module = &self.modules[&at];
        if let Some(original) = module.aliases.get(name) {
            passed.extend(self.follow(&at, &[original, after].concat(), left));
        } else if !module.items.contains(name) {
            let mut searches = module.globs.iter().map(|glob| self.follow(&at, &child(glob, name), left / 2));
            let has_item = |modules: &Vec<Segments>| modules.iter().any(|it| self.modules[it].items.contains(name));
            passed.extend(searches.find(has_item).unwrap_or_default());
        }
        passed
    }
}

impl Module {
    fn add_use_tree(&mut self, prefix: Segments, tree: &[TokenTree]) {
        let Some(start) = tree.iter().position(|token| !is(token, "$")) else { return };
        let (own, after) = split_path(&tree[start..]);
        let mut path = [prefix, own].concat();
        path.pop_if(|last| last == "self");
        match after {
            [.., TokenTree::Group(branches)] => {
                let tokens = Vec::from_iter(branches.stream());
                return tokens.split(|token| is(token, ",")).for_each(|tree| self.add_use_tree(path.clone(), tree));
            }
            [.., star] if is(star, "*") => self.globs.push(path.clone()),
            [.., alias] => drop(self.aliases.insert(alias.to_string(), path.clone())),
            [] => self.aliases.extend(path.last().map(|name| (name.clone(), path.clone()))),
        }
        self.paths.push(path);
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn child(parent: &[String], name: &str) -> Segments {
    [parent, &[name.to_owned()]].concat()
}

/// The names at the start of `tokens` that `::` joins, and what follows them.
fn split_path(tokens: &[TokenTree]) -> (Segments, &[TokenTree]) {
    let [TokenTree::Ident(first), after @ ..] = tokens else { return (Vec::new(), tokens) };
    let (mut path, mut rest) = (vec![first.to_string()], after);
    while let [one, two, TokenTree::Ident(name), after @ ..] = rest
        && is(one, ":")
        && is(two, ":")
    {
        path.push(name.to_string());
        rest = after;
    }
    (path, rest)
}

/// What follows the item, field or statement at the start of `tokens`.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_last = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is(token, ";") || is(token, ","),
    };
    tokens.iter().position(is_last).map_or(&[], |last| &tokens[last + 1..])
}
