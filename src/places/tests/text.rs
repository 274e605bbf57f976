use super::laws;
use crate::dialect::Dialect;
use crate::places::cpu_list;
use crate::places::format::{Field, Value, expand};
use crate::settings::tests::seeded;
use alloc::{string::String, vec::Vec};
use proptest::prelude::*;

fn line(format: &str, number: i64) -> String {
    let value_of = |field| match field {
        Field::Host => Value::Text(b"box".into()),
        Field::NativeThread => Value::Address(0xab),
        Field::ThreadNumber => Value::Number(number),
        other => Value::Number(other as i64),
    };
    String::from_utf8(expand(format.as_bytes(), &value_of)).unwrap()
}

#[test]
fn fields_are_padded_and_unknown_ones_are_undefined() {
    assert_eq!(line("%%|%5H|%.5{host}|%0.5H|%0.6i|%04n|100%", 7), "%|box  |  box|  box|0x00ab|7   |100%");
    assert_eq!(line("%X %{what} %{host", 0), "undefined undefined undefined");
    assert_eq!(line("%99999999999999999999n", 0).len(), 4096);
    let long = "%{team_num}%{num_teams}%{nesting_level}%{num_threads}%{ancestor_tnum}%{process_id}%{thread_affinity}";
    assert_eq!([line("%t%T%L%N%a%P%A", 0), line(long, 0)], ["0124579"; 2]);
}

#[test]
fn cpu_lists_follow_the_dialect() {
    assert_eq!(cpu_list::show(&[0, 1, 3, 5, 6, 7], Dialect::Gnu), "0-1,3,5-7");
    assert_eq!(cpu_list::show(&[0, 1, 3, 5, 6, 7], Dialect::Llvm), "0,1,3,5-7");
    assert_eq!(["3-1", "1,1", "0-4000000000", "x"].map(cpu_list::parse), [const { None }; 4]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn numbers_are_padded_as_printf_would(number in -9999..9999i64, width in 1..12usize) {
        let padded = line(&format!("%{width}n|%.{width}n|%0.{width}n"), number);
        prop_assert_eq!(padded, format!("{number:<width$}|{number:>width$}|{number:0width$}"));
    }

    #[test]
    fn any_format_expands(format in "([%.0-9{}nHx]|\\{host\\}|\\PC){0,20}") {
        laws::check_format(format.as_bytes());
    }

    #[test]
    fn cpu_lists_read_back(cpus in proptest::collection::btree_set(prop_oneof![0..20u32, 0..9000u32], 0..30)) {
        let cpus = Vec::from_iter(cpus);
        for dialect in [Dialect::Gnu, Dialect::Llvm] {
            prop_assert_eq!(cpu_list::parse(&format!("{}\n", cpu_list::show(&cpus, dialect))), Some(cpus.clone()));
        }
    }
}
