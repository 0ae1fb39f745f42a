//! Single elements of GM in a loop, which compiled code moves by itself.

use std::cell::Cell;

use vfjit_ir::{Attribute, Element, Global, Host, Interpreter, Ub, Width, global_address};

use crate::{MIDDLE, compiled, pairs, repeat};

/// Buffers side by side in one piece of memory, so that an access past one shows in the next.
struct Buffers<'a> {
    parts: [&'a [Cell<u8>]; 4],
    globals: [Global<'a>; 4],
}

impl<'a> Buffers<'a> {
    /// One has an odd length, one is read-only, one is shorter than most elements, and one is empty.
    fn new(memory: &'a mut [u8]) -> Buffers<'a> {
        let cells = Cell::from_mut(memory).as_slice_of_cells();
        let parts = [16..45, 45..77, 77..80, 80..80].map(|range| &cells[range]);
        Buffers { parts, globals: std::array::from_fn(|index| Global::new(parts[index], index == 1)) }
    }
}

impl Host for Buffers<'_> {
    fn block(&self) -> (i64, i64) {
        (0, 1)
    }

    fn buffers(&self) -> &[Global<'_>] {
        &self.globals
    }

    fn read(&self, buffer: usize, offset: usize, into: &mut [u8]) {
        into.iter_mut().zip(&self.parts[buffer][offset..]).for_each(|(to, from)| *to = from.get());
    }

    fn write(&self, buffer: usize, offset: usize, from: &[u8]) {
        self.parts[buffer][offset..].iter().zip(from).for_each(|(to, &from)| to.set(from));
    }

    fn print(&self, _: &[u8]) {}
}

/// Runs three rounds on the addresses from `%a` on, `%b` apart.
fn agree(access: &str) {
    let (function, codes) =
        compiled::<2>(&repeat("i", "3", &format!("%at = int.mul %i, %b\n%place = int.add %a, %at\n{access}")));
    let interpreter = Interpreter::new(&function).unwrap();
    let offsets = [-Global::PITCH / 2, -8, -1, 0, 1, 2, 4, 8, 24, 26, 28, 29, 32, Global::PITCH / 2 - 8];
    let starts = (0..5).flat_map(|buffer| offsets.map(|offset| global_address(buffer) + offset));
    let starts = Vec::from_iter(starts.chain([0, i64::MIN, i64::MAX]));
    let mut ub = Ub::new();
    ub.declare_buffer(MIDDLE as usize..MIDDLE as usize + 8);
    for arguments in pairs(&starts, &[0, 1, 8, -8, Global::PITCH, 1 << 62]) {
        let mut outcome = |run: &dyn Fn(&mut Ub, &dyn Host) -> _| {
            let mut memory = Vec::from_iter(100..196);
            let host = Buffers::new(&mut memory);
            ub.place(MIDDLE as usize, &[0; 8]);
            let fault = run(&mut ub, &host);
            (fault, host.globals.each_ref().map(Global::written), ub.bytes()[MIDDLE as usize..][..8].to_vec(), memory)
        };
        let expected = outcome(&|ub, host| interpreter.run_on(ub, host, &arguments, 9));
        for (target, code) in &codes {
            assert_eq!(outcome(&|ub, host| code.run_on(ub, host, &arguments, 9)), expected, "{target:?} {arguments:?}");
        }
    }
}

#[test]
fn a_load_may_go_anywhere() {
    for element in [Element::U8, Element::S8, Element::S16, Element::U32, Element::S64] {
        agree(&format!("%seen = load_global.{element} %place\nstore_scalar.b64 {MIDDLE}, %seen"));
    }
}

#[test]
fn a_store_may_go_anywhere() {
    for width in Width::ALL {
        agree(&format!("%value = int.sub %i, 0x0102030405060708\nstore_global.{width} %place, %value"));
    }
}

#[test]
fn a_load_sees_the_stores_around_it_in_order() {
    agree(&format!(
        "%before = load_global.u16 %place
         store_global.b8 %a, %i
         %after = load_global.u16 %place
         copy_out.b8 {MIDDLE}, %a, 1, 2, 0, 0
         %copied = load_global.u16 %place
         %change = int.sub %before, %after
         %sum = int.add %change, %copied
         store_scalar.b64 {MIDDLE}, %sum"
    ));
}
