//! Finds the instructions that take a function's address or call it.

use object::{Architecture, Object, ObjectSection};

/// Compilers keep an outlined function near its source, so the search starts close by and widens.
const RADII: [usize; 2] = [1 << 18, 1 << 22];

pub fn of(binary: &object::File, target: u64) -> Vec<u64> {
    let scan = match binary.architecture() {
        Architecture::X86_64 => scan_x86_64,
        Architecture::Aarch64 => scan_aarch64,
        _ => return Vec::new(),
    };
    let section = binary.sections().find(|it| it.address() != 0 && target.wrapping_sub(it.address()) < it.size());
    let Some((base, code)) = section.and_then(|it| Some((it.address(), it.data().ok()?))) else { return Vec::new() };
    let middle = (target - base) as usize;
    let within = |radius: usize| {
        let start = middle.saturating_sub(radius);
        let code = code.get(start..code.len().min(middle + radius)).unwrap_or_default();
        scan(code, base + start as u64, target)
    };
    RADII.into_iter().map(within).find(|found| !found.is_empty()).unwrap_or_default()
}

fn scan_x86_64(code: &[u8], base: u64, target: u64) -> Vec<u64> {
    let refers = |(address, bytes): (u64, &[u8])| {
        let operand = || i32::from_le_bytes([bytes[2], bytes[3], bytes[4], bytes[5]]) as u64;
        let relative = || (address + 6).wrapping_add(operand());
        let value = match (bytes[0], bytes[1]) {
            // `lea` from the instruction pointer; `call` and `jmp`; `mov` of a constant.
            (0x8d, operands) if operands & 0xc7 == 0x05 => relative(),
            (_, 0xe8 | 0xe9) => relative(),
            (_, 0xb8..=0xbf) => operand(),
            _ => return None,
        };
        (value == target).then_some(address + 1)
    };
    (base..).zip(code.windows(6)).filter_map(refers).collect()
}

fn scan_aarch64(code: &[u8], base: u64, target: u64) -> Vec<u64> {
    // The page that `adrp` last put in each register.
    let (mut pages, mut found) = ([None; 32], Vec::new());
    for (address, &bytes) in (base..).step_by(4).zip(code.as_chunks().0) {
        let word = u32::from_le_bytes(bytes);
        let field = |low: u32, width: u32| u64::from(word >> low & ((1 << width) - 1));
        let signed = |value: u64, width: u32| ((value << (64 - width)) as i64 >> (64 - width)) as u64;
        let displacement = signed(field(5, 19) << 2 | field(29, 2), 21);
        let value = if word & 0x9f00_0000 == 0x9000_0000 {
            pages[field(0, 5) as usize] = Some((address & !0xfff).wrapping_add(displacement << 12));
            None
        } else if word & 0xffc0_0000 == 0x9100_0000 {
            // `add` of a constant.
            pages[field(5, 5) as usize].map(|page| page + field(10, 12))
        } else if word & 0x9f00_0000 == 0x1000_0000 {
            // `adr`.
            Some(address.wrapping_add(displacement))
        } else {
            // `b` and `bl`.
            (word & 0x7c00_0000 == 0x1400_0000).then(|| address.wrapping_add(signed(field(0, 26), 26) << 2))
        };
        found.extend((value == Some(target)).then_some(address));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_relative_lea_and_an_absolute_mov() {
        // At 0x1000: lea rdi, [rip - 0x107]; mov edx, 0xf00; call 0x1011.
        let code = [0x48, 0x8d, 0x3d, 0xf9, 0xfe, 0xff, 0xff, 0xba, 0x00, 0x0f, 0, 0, 0xe8, 0, 0, 0, 0];
        assert_eq!(scan_x86_64(&code, 0x1000, 0xf00), [0x1002, 0x1007]);
        assert_eq!(scan_x86_64(&code, 0x1000, 0x1011), [0x100c]);
    }

    #[test]
    fn pairs_an_add_with_the_adrp_of_its_register() {
        // At 0x5000: adrp x0, 0x4000; adrp x1, 0x5000; add x2, x1, #0x120; add x0, x0, #0x120; bl 0x5000.
        let code = [0xf0ff_ffe0u32, 0x9000_0001, 0x9104_8022, 0x9104_8000, 0x97ff_fffc].map(u32::to_le_bytes).concat();
        assert_eq!(scan_aarch64(&code, 0x5000, 0x4120), [0x500c]);
        assert_eq!(scan_aarch64(&code, 0x5000, 0x5000), [0x5010]);
    }
}
