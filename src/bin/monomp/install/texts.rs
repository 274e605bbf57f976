//! The headers, and the filling of templates.

use crate::files::Content;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const HEADERS: [(&str, &str); 4] = [
    ("omp.h", include_str!("../../../../include/omp.h")),
    ("omp-tools.h", include_str!("../../../../include/omp-tools.h")),
    ("monomp.h", include_str!("../../../../include/monomp.h")),
    ("omp_lib.f90", include_str!("../../../../include/omp_lib.f90")),
];

pub fn headers() -> [(PathBuf, Content); HEADERS.len()] {
    HEADERS.map(|(name, text)| (Path::new("include/monomp").join(name), Content::text(text)))
}

/// Fills in each template, which comes with the path of its output below `libdir`. `own` are more values.
pub fn from_templates(
    templates: &[(&str, &str)],
    prefix: &Path,
    libdir: &Path,
    own: &[(&str, String)],
) -> Vec<(PathBuf, Content)> {
    let common = [
        ("VERSION", env!("CARGO_PKG_VERSION").to_owned()),
        ("LIBDIR_TO_PREFIX", vec![".."; libdir.components().count()].join("/")),
        ("LIBDIR", for_pkg_config(libdir)),
        ("PREFIX", for_pkg_config(prefix)),
    ];
    let values = [&common, own].concat();
    templates.iter().map(|(path, template)| (libdir.join(path), Content::text(fill(template, &values)))).collect()
}

fn for_pkg_config(path: &Path) -> String {
    let mut escaped = String::new();
    for character in path.to_string_lossy().replace(MAIN_SEPARATOR, "/").chars() {
        if " '#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Replaces each `@NAME@`, in one pass, since a value may itself look like a placeholder.
fn fill(template: &str, values: &[(&str, String)]) -> String {
    let value_of = |piece| values.iter().find(|(name, _)| *name == piece).map_or(piece, |(_, value)| value.as_str());
    template.split('@').map(value_of).collect()
}
