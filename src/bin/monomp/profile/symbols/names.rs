//! From an outlined function's symbol to a name that fits on a line.

/// What GCC, Clang and Intel's compilers put after the name of the function that held the construct.
const OUTLINE_MARKS: [&str; 5] = ["._omp_fn", ".omp_outlined", ".omp_task_entry", ".extracted", ".DIR.OMP"];

/// `None` if the symbol does not say, as with Clang before version 17.
pub fn outlined_from(symbol: &str) -> Option<&str> {
    let end = OUTLINE_MARKS.iter().filter_map(|mark| symbol.find(mark)).min().unwrap_or(symbol.len());
    Some(&symbol[..end]).filter(|source| !source.is_empty())
}

pub fn demangle(symbol: &str) -> String {
    // gfortran's name for a procedure in a module.
    if let Some((module, procedure)) = symbol.strip_prefix("__").and_then(|rest| rest.split_once("_MOD_")) {
        return format!("{module}::{procedure}");
    }
    // The demangler also reads bare types, and would make `float` of a C function called `f`.
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.to_owned();
    }
    addr2line::demangle_auto(symbol.into(), None).into_owned()
}

/// `module.function` for a function of Cython's in the extension at `library`, whose file is named after the module.
///
/// After a prefix, the symbol has each package, module and class as its length, its name and an underscore. A `def`
/// has a serial number before its own name, which could pass for one more length.
pub fn from_cython(function: &str, library: &str) -> Option<String> {
    let (_, rest) = function.split('(').next()?.rsplit_once("__pyx_")?;
    let (prefix, mut rest) = rest.split_once('_').filter(|(prefix, _)| ["f", "pf", "pw", "gb"].contains(prefix))?;
    let (module, mut names) = (library.split('.').next()?, Vec::new());
    loop {
        let after = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let scope = rest[..rest.len() - after.len()].parse().ok().and_then(|length| after.split_at_checked(length));
        let scope = scope.and_then(|(name, tail)| Some((name, tail.strip_prefix('_').filter(|it| !it.is_empty())?)));
        let is_scope = |(name, tail): &(&str, &str)| {
            let is_class = name.trim_start_matches('_').starts_with(char::is_uppercase);
            prefix == "f" || !names.contains(&module) || is_class || tail.starts_with(char::is_numeric)
        };
        let Some((name, tail)) = scope.filter(is_scope) else {
            return (!names.is_empty()).then(|| format!("{}.{after}", names.join(".")));
        };
        names.push(name);
        rest = tail;
    }
}

/// A short name for a site that is in one of these functions.
pub fn one_of(functions: &[String]) -> Option<String> {
    let mut names: Vec<String> = Vec::new();
    for name in functions.iter().map(|function| shorten(function)) {
        if !name.is_empty() && !names.contains(&name) {
            names.push(name);
        }
    }
    match names.as_slice() {
        [] => None,
        [_] | [_, _] => Some(names.join(" or ")),
        [first, others @ ..] => Some(format!("{first} or {} others", others.len())),
    }
}

/// Drops the return type, parameters and template arguments. A template that only runs a lambda, such as a
/// `parallel_for`, is named after the function that wrote the lambda.
fn shorten(function: &str) -> String {
    if !function.contains('(') {
        return function.to_owned();
    }
    let function = function.replace("(anonymous namespace)::", "").replace("[abi:cxx11]", "");
    let (outer, mut lambda) = split(&function);
    let mut author = None;
    while let Some(argument) = lambda {
        let (name, inner) = split(argument);
        (author, lambda) = (Some(name), inner);
    }
    match author {
        Some(author) => format!("{author} via {}", outer.rsplit("::").next().unwrap_or(&outer)),
        None => outer,
    }
}

/// The qualified name before the parameters, and the first of its template arguments that holds a lambda.
fn split(function: &str) -> (String, Option<&str>) {
    let (mut name, mut lambda) = (String::new(), None);
    let (mut depth, mut argument_start) = (0usize, 0);
    for (index, letter) in function.char_indices() {
        if depth == 1 && matches!(letter, ',' | '>') {
            lambda = lambda.or(Some(function[argument_start..index].trim()).filter(|it| it.contains("{lambda")));
            argument_start = index + 1;
        }
        match (letter, depth) {
            ('(', 0) if name.ends_with("operator") && function[index..].starts_with("()") => {
                return (name + "()", lambda);
            }
            ('(', 0) => break,
            ('<' | '>' | ' ', 0) if name.trim_end_matches(['<', '>']).ends_with("operator") => name.push(letter),
            (' ', 0) => (name, lambda) = (String::new(), None),
            ('<', 0) => (depth, argument_start) = (1, index + 1),
            (_, 0) => name.push(letter),
            ('<' | '(' | '{' | '[', _) => depth += 1,
            ('>' | ')' | '}' | ']', _) => depth -= 1,
            _ => {}
        }
    }
    (name, lambda)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_function_is_read_from_each_compilers_symbols() {
        let symbols = ["main._omp_fn.3", "_Z1fv.omp_outlined.2.omp_outlined", ".omp_outlined..4", "a.b"];
        assert_eq!(symbols.map(outlined_from), [Some("main"), Some("_Z1fv"), None, Some("a.b")]);
        assert_eq!(["_ZN2ns4stepEi", "__grid_MOD_step", "f"].map(demangle), ["ns::step(int)", "grid::step", "f"]);
    }

    #[test]
    fn cythons_names_are_pythons() {
        for (symbol, expected) in [
            ("__pyx_fuse_1__pyx_pf_2sk_7_kmeans_4lloyd_iter", Some("sk._kmeans.lloyd_iter")),
            ("__pyx_pf_2sk_7_kmeans_5lloyd_iter", Some("sk._kmeans.lloyd_iter")),
            ("__pyx_pf_7_kmeans_first", Some("_kmeans.first")),
            ("__pyx_f_2sk_7_kmeans__update(float*, int)", Some("sk._kmeans._update")),
            ("__pyx_pw_2sk_7_kmeans_4Tree_13split", Some("sk._kmeans.Tree.split")),
            ("__pyx_memoryview_copy", None),
            ("__pyx_f_99999999999999999999999é", None),
        ] {
            assert_eq!(from_cython(symbol, "_kmeans.cpython-311-x86_64-linux-gnu.so").as_deref(), expected);
        }
    }

    #[test]
    fn a_site_with_several_callers_is_not_pinned_on_one() {
        let callers = ["f(int)", "f(long)", "g()", "h()"].map(String::from);
        let names = [0, 2, 3, 4].map(|count| one_of(&callers[..count]).unwrap_or_default());
        assert_eq!(names, ["", "f", "f or g", "f or 2 others"]);
    }

    #[test]
    fn short_names_keep_what_tells_functions_apart() {
        for (function, short) in [
            ("std::pair<char*, int> ns::sort<char, int>(char*, long)", "ns::sort"),
            ("ns::(anonymous namespace)::Grid<2>::step(int) const", "ns::Grid::step"),
            ("Body::operator()(int) const", "Body::operator()"),
            ("ns::operator<<(A, B)", "ns::operator<<"),
            ("solve(int)::{lambda(long)#1}::operator()(long) const", "solve"),
            (
                "void rt::run<rt::each<int, op::sum(A<b, c>)::{lambda(long, long)#1}>(long)::{lambda(long)#1}>(long)",
                "op::sum via run",
            ),
        ] {
            assert_eq!(shorten(function), short);
        }
    }
}
