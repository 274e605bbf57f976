//! A construct's list of maps, and the copy of it that a task needs.

const FIRSTPRIVATE: u16 = 0x0c;
const ATTACH: u16 = 0x50;

#[derive(Clone, Copy)]
pub struct Maps {
    pub count: usize,
    pub addresses: *const *mut u8,
    pub sizes: *const usize,
    /// The kind in the low byte, and the logarithm of the alignment in the high one.
    pub kinds: *const u16,
}

impl Maps {
    /// The size and alignment of a block that holds `header` bytes, the addresses and the firstprivate data.
    pub unsafe fn footprint(&self, header: usize) -> (usize, usize) {
        // SAFETY: each array has `count` entries.
        unsafe { self.lay_out(header, |_, _, _| {}) }
    }

    /// Fills such a block. The addresses in it lead to its own copies.
    pub unsafe fn copy_to(&self, block: *mut u8, header: usize) {
        // SAFETY: each array has `count` entries, and the block has the room that `footprint` asked for.
        unsafe {
            let own = block.add(header).cast::<*mut u8>();
            (0..self.count).for_each(|index| *own.add(index) = *self.addresses.add(index));
            self.lay_out(header, |index, offset, size| {
                block.add(offset).copy_from_nonoverlapping(*self.addresses.add(index), size);
                *own.add(index) = block.add(offset);
            });
            self.attach_copies(own);
        }
    }

    /// Tells `place` the index, offset and size of each copy. Returns the size and alignment of the whole.
    unsafe fn lay_out(&self, header: usize, mut place: impl FnMut(usize, usize, usize)) -> (usize, usize) {
        let (mut end, mut strictest) = (header + self.count * size_of::<usize>(), align_of::<usize>());
        for index in 0..self.count {
            // SAFETY: each array has `count` entries.
            let (address, size, kind) =
                unsafe { (*self.addresses.add(index), *self.sizes.add(index), *self.kinds.add(index)) };
            if kind & 0xff == FIRSTPRIVATE && !address.is_null() {
                let alignment = 1 << (kind >> 8);
                end = end.next_multiple_of(alignment);
                place(index, end, size);
                (end, strictest) = (end + size, strictest.max(alignment));
            }
        }
        (end, strictest)
    }

    /// gfortran passes a firstprivate allocatable as its descriptor, its data, and an entry that names the
    /// descriptor's slot in the list. This points each descriptor's copy in `own` to its data's copy.
    unsafe fn attach_copies(&self, own: *mut *mut u8) {
        // SAFETY: each array has `count` entries, and the attaching entry's size is an offset in the descriptor.
        unsafe {
            let is = |index: usize, kind| index < self.count && *self.kinds.add(index) & 0xff == kind;
            for index in (1..self.count).filter(|&index| is(index, ATTACH) && is(index - 1, FIRSTPRIVATE)) {
                let slot = (*self.addresses.add(index)).addr().wrapping_sub(self.addresses.addr()) / size_of::<usize>();
                if is(slot, FIRSTPRIVATE) && !(*own.add(slot)).is_null() {
                    (*own.add(slot)).add(*self.sizes.add(index)).cast::<*mut u8>().write_unaligned(*own.add(index - 1));
                    *own.add(index) = own.add(slot).cast();
                }
            }
        }
    }
}
