//! Under MONOMP_BALANCE, starts balancing when Python loads OpenBLAS. NumPy alone never loads an OpenMP runtime.

use crate::elf::Module;
use crate::environment::Environment;
use core::ffi::c_int;
use core::mem::transmute;

pub struct Trigger {
    is_armed: bool,
    /// The addresses of `Py_IsInitialized`, `Py_AddPendingCall` and `monomp_balance_if_set`, or 0. They come only from
    /// objects that the program starts with, which are never unloaded.
    functions: [usize; 3],
}

impl Trigger {
    pub const fn new() -> Self {
        Self { is_armed: false, functions: [0; 3] }
    }

    /// The runtime judges the value.
    pub fn start(&mut self, environment: Environment) {
        self.is_armed = environment.values_of(b"MONOMP_BALANCE=").next().is_some();
    }

    pub fn opened(&mut self, module: &Module, is_running: bool) {
        if self.is_armed && !is_running {
            let names: [&[u8]; 3] = [b"Py_IsInitialized", b"Py_AddPendingCall", b"monomp_balance_if_set"];
            for (function, name) in self.functions.iter_mut().zip(names).filter(|(function, _)| **function == 0) {
                *function = module.address_of(name).unwrap_or(0);
            }
        } else if self.is_armed
            && self.functions.iter().all(|&it| it != 0)
            && module.address_of(b"blas_cpu_number").is_some()
        {
            let [is_initialised, add_pending_call, start] = self.functions;
            // SAFETY: these are the functions' types. Python makes the call later, on its main thread.
            self.is_armed = unsafe {
                transmute::<usize, extern "C" fn() -> c_int>(is_initialised)() == 0
                    || transmute::<usize, extern "C" fn(usize, usize) -> c_int>(add_pending_call)(start, 0) != 0
            };
        }
    }
}
