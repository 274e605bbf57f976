//! The objects that the process has loaded, and their exports.
//!
//! `dlsym` and `dladdr` would not do: they take the lock that a thread in `dlopen` holds while a constructor runs
//! its regions.

pub use super::c_library::reset_in_child;
pub use super::elf::Module;

/// The first answer that `ask` gives, in the order of loading.
pub fn find<R>(mut ask: impl FnMut(&Module) -> Option<R>) -> Option<R> {
    let mut answer = None;
    super::c_library::visit_modules(&mut |module| {
        answer = ask(module);
        answer.is_some()
    });
    answer
}

/// What `ask` says of the object whose code is at an address.
pub fn containing<R>(address: usize, mut ask: impl FnMut(&Module) -> R) -> Option<R> {
    find(|module| module.code().contains(&address).then(|| ask(module)))
}

/// The first definition of a symbol in any object, even one that was loaded privately.
pub fn symbol(name: &str) -> Option<usize> {
    find(|module| module.address_of(name.as_bytes()))
}
