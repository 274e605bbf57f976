//! What a Windows file has in place of a build id and of sizes in its symbols.

use object::{File, LittleEndian as Little, Object, ObjectSection, ObjectSymbol};
use std::collections::HashMap;

/// The time of linking and the image's size, as the library records them.
pub fn build_id(binary: &File) -> Option<Vec<u8>> {
    let File::Pe64(file) = binary else { return None };
    let headers = file.nt_headers();
    let words = [headers.file_header.time_date_stamp, headers.optional_header.size_of_image];
    Some(words.map(|word| word.get(Little).to_le_bytes()).concat())
}

/// Each function's start and size, from the table for unwinding, and its name, from the symbols or the exports.
pub fn functions<'data>(binary: &File<'data>) -> Vec<(u64, u64, &'data [u8])> {
    let File::Pe64(file) = binary else { return Vec::new() };
    let exports = file.exports().unwrap_or_default().into_iter().map(|export| (export.address(), export.name()));
    let symbols = file.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text);
    let names: HashMap<_, _> =
        exports.chain(symbols.filter_map(|it| Some((it.address(), it.name_bytes().ok()?)))).collect();
    let table = file.section_by_name(".pdata").and_then(|section| section.data().ok()).unwrap_or_default();
    let function = |[start, end, _unwinding]: &[[u8; 4]; 3]| {
        let [start, end] = [start, end].map(|word| file.relative_address_base() + u64::from(u32::from_le_bytes(*word)));
        Some((start, end.checked_sub(start)?, *names.get(&start)?))
    };
    table.as_chunks().0.as_chunks().0.iter().filter_map(function).collect()
}
