//! Judges a crate's imports: its top-level modules by the table, and all other siblings by having no cycle.

use super::modules::Crate;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

/// The imports among one module's children: the user, the child that it uses, and one path that shows this.
type Graph = BTreeMap<(String, String), String>;

/// One message for each broken rule in the crate whose root file is `root`.
///
/// `cyclic` names the modules, such as `a::b`, whose children may form cycles. Each must have one.
pub fn faults(root: &Path, layers: &[&str], cyclic: &[&str]) -> Vec<String> {
    let found = Crate::read(root);
    let rows = layers.iter().enumerate();
    let row_of: BTreeMap<&str, usize> =
        rows.flat_map(|(row, names)| names.split_whitespace().map(move |name| (name, row))).collect();
    let listed: BTreeSet<&str> = row_of.keys().copied().collect();
    let top_level: BTreeSet<&str> = found.modules.keys().filter_map(|path| Some(path.first()?.as_str())).collect();

    let mut faults = Vec::new();
    faults.extend(listed.difference(&top_level).map(|name| format!("`{name}` is in the table, but is no module")));
    faults.extend(top_level.difference(&listed).map(|name| format!("`{name}` is missing from the table")));

    let mut graphs = graphs(&found);
    for ((user, used), example) in graphs.remove("").unwrap_or_default() {
        if row_of.get(&*user).zip(row_of.get(&*used)).is_some_and(|(above, below)| above >= below) {
            faults.push(format!("`{user}` uses `{used}`, which is not below it: {example}"));
        }
    }
    for parent in cyclic {
        if cycles(&graphs.remove(*parent).unwrap_or_default()).is_empty() {
            faults.push(format!("`{parent}` is listed as cyclic, but has no cycle"));
        }
    }
    for (parent, graph) in &graphs {
        faults.extend(cycles(graph).iter().map(|cycle| describe(parent, graph, cycle)));
    }
    faults
}

/// The graphs by their parent's path, which is empty for the root.
/// An import counts between the two siblings at which the modules' paths part.
fn graphs(found: &Crate) -> BTreeMap<String, Graph> {
    let mut graphs = BTreeMap::<String, Graph>::new();
    for (from, module) in &found.modules {
        for path in &module.paths {
            for to in found.resolve(from, path) {
                if let Some(depth) = from.iter().zip(&to).position(|(one, other)| one != other) {
                    let edge = (from[depth].clone(), to[depth].clone());
                    let example = || format!("{} names {}", from.join("::"), path.join("::"));
                    graphs.entry(from[..depth].join("::")).or_default().entry(edge).or_insert_with(example);
                }
            }
        }
    }
    graphs
}

/// The shortest cycle through each module that is on no earlier one. Each ends with the name that it starts with.
fn cycles(graph: &Graph) -> Vec<Vec<&str>> {
    let mut cycles: Vec<Vec<&str>> = Vec::new();
    for start in graph.keys().map(|(user, _)| user.as_str()).collect::<BTreeSet<_>>() {
        if !cycles.iter().any(|cycle| cycle.contains(&start)) {
            cycles.extend(shortest_cycle(graph, start));
        }
    }
    cycles
}

fn shortest_cycle<'a>(graph: &'a Graph, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut routes, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(route) = routes.pop_front() {
        for (_, used) in graph.keys().filter(|(user, _)| route.last() == Some(&user.as_str())) {
            let longer = [&route[..], &[used.as_str()]].concat();
            if used == start {
                return Some(longer);
            }
            routes.extend(seen.insert(used).then_some(longer));
        }
    }
    None
}

fn describe(parent: &str, graph: &Graph, cycle: &[&str]) -> String {
    let examples = cycle.windows(2).map(|pair| format!("\n  {}", graph[&(pair[0].into(), pair[1].into())]));
    format!("a cycle in `{parent}`: {}{}", cycle.join(" -> "), examples.collect::<String>())
}
