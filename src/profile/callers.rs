//! Who opened an outermost region: the thread's labels, and its Python lines.

use super::format::{self, Caller};
use super::labels::{self, Label};
use super::ledger::{Index, Ledger};
use crate::hash::scatter;
use crate::python::frames::{Frame, Lines, Stack};

/// In bytes, for a file's name and for a function's.
const LONGEST_NAME: usize = 4096;

/// One thread's records of callers.
pub struct Callers {
    python: Option<Stack>,
    records: Records,
}

struct Records {
    by_ids: Index<&'static Caller>,
    /// The labels and lines that are in the file.
    described: Index<()>,
}

impl Callers {
    pub fn new() -> Self {
        Self { python: Stack::new(), records: Records { by_ids: Index::new(), described: Index::new() } }
    }

    /// The record for a region at `site` that the calling thread opens now.
    #[inline]
    pub fn find(&mut self, ledger: &mut Ledger, site: u64) -> Option<&'static Caller> {
        labels::with_current(|label| match &mut self.python {
            Some(python) => python.with_lines(|lines| self.records.find(ledger, site, label, lines)),
            None => self.records.find(ledger, site, label, None),
        })
    }
}

impl Records {
    #[inline]
    fn find(
        &mut self,
        ledger: &mut Ledger,
        site: u64,
        label: Option<&Label>,
        lines: Option<Lines>,
    ) -> Option<&'static Caller> {
        let [line, inner_line] = lines.map_or([0; 2], Lines::ids);
        let ids = [site, label.map_or(0, |label| label.id), line, inner_line];
        let key = (ids.into_iter().fold(0, |hash: u64, id| scatter(hash.rotate_left(23) ^ id)), 0, 0);
        if let Some(known) = self.by_ids.get(key) {
            return Some(known);
        }
        self.open(ledger, ids, label, lines).inspect(|&new| self.by_ids.set(key, new))
    }

    #[cold]
    fn open(
        &mut self,
        ledger: &mut Ledger,
        ids: [u64; 4],
        label: Option<&Label>,
        lines: Option<Lines>,
    ) -> Option<&'static Caller> {
        if let Some(label) = label {
            self.describe(label.id, || {
                let record = ledger.append_detail::<format::Label>(&label.path)?;
                record.length.set(label.path.len() as u64);
                Some(&record.id)
            })?;
        }
        let frames = [lines.map(|lines| lines.own), lines.and_then(|lines| lines.inner)];
        for (frame, &id) in frames.into_iter().flatten().zip(&ids[2..]) {
            self.describe(id, || describe_line(ledger, frame))?;
        }
        let caller = ledger.append_detail::<Caller>(&[])?;
        let fields = [&caller.site, &caller.label, &caller.line, &caller.inner_line];
        fields.into_iter().zip(ids).for_each(|(field, id)| field.set(id));
        Some(caller)
    }

    /// `append` writes a record, and returns the place for its id.
    fn describe(&mut self, id: u64, append: impl FnOnce() -> Option<&'static format::Word>) -> Option<()> {
        if self.described.get((id, 0, 0)).is_none() {
            append()?.set(id);
            self.described.set((id, 0, 0), ());
        }
        Some(())
    }
}

fn describe_line(ledger: &mut Ledger, frame: Frame) -> Option<&'static format::Word> {
    let mut names = [frame.file(), frame.function()];
    names.iter_mut().for_each(|name| name.truncate(LONGEST_NAME));
    let record = ledger.append_detail::<format::Line>(&names.concat())?;
    record.number.set(frame.line().into());
    record.file_length.set(names[0].len() as u64);
    record.function_length.set(names[1].len() as u64);
    Some(&record.id)
}
