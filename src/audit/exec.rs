//! The C library's ways to start a program. Each goes on to libc's own, with the environment that suits the program.
//!
//! They may be called after `vfork` or in a signal handler, so they take no lock and use no heap.

use crate::call::{Arguments, receive_variadic};
use crate::children::{self, Target};
use crate::environment::{self, Builder, Environment, List};
use crate::sys::AT_FDCWD;
use crate::weak::weak;
use core::ffi::{CStr, c_char, c_int};

type Path = *const c_char;

/// Calls the definition that comes after this library's. Arguments that it does not take do no harm.
unsafe fn call_next(name: &CStr, [a, b, c, d, e, f]: [usize; 6]) -> isize {
    type Function = unsafe extern "C" fn(usize, usize, usize, usize, usize, usize) -> isize;
    // SAFETY: the caller passes that function's arguments, all of which are words.
    crate::next_definition(name)
        .map_or(-1, |next| unsafe { core::mem::transmute::<usize, Function>(next)(a, b, c, d, e, f) })
}

fn environ() -> *mut List {
    weak!(environ) as *mut List
}

unsafe fn own_environment() -> List {
    // SAFETY: the address is that of libc's variable.
    unsafe { environ().as_ref() }.map_or(core::ptr::null(), |&list| list)
}

/// Calls `start` with the list that the program should get.
unsafe fn fitted(target: Option<Target>, arguments: List, given: List, start: impl Fn(usize) -> isize) -> isize {
    // SAFETY: the program's caller passes two lists.
    unsafe {
        let environment = Environment::new(given);
        let change = target.and_then(|target| children::change_for(target, arguments, environment));
        let outcome = change.and_then(|change| environment.changed(change, false, |list| start(list as usize)));
        outcome.unwrap_or_else(|| start(given as usize))
    }
}

/// A null path is left for libc to refuse.
unsafe fn at<'a>(directory: usize, path: Path) -> Option<Target<'a>> {
    // SAFETY: the program's caller passes a C string.
    (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) }).map(|path| match path.is_empty() {
        true => Target::Descriptor(directory),
        false => Target::In(directory, path),
    })
}

unsafe fn searched<'a>(name: Path) -> Option<Target<'a>> {
    // SAFETY: the program's caller passes a C string, and its environment lasts through the call.
    unsafe {
        let path = crate::text::entries(own_environment()).find_map(|entry| entry.to_bytes().strip_prefix(b"PATH="));
        (!name.is_null()).then(|| Target::Searched(CStr::from_ptr(name), path.unwrap_or(b"/bin:/usr/bin")))
    }
}

/// Each row is a function, where its program is, its lists, and the call that goes on with the list `fitting`.
macro_rules! starters {
    ($fitting:ident; $(
        $name:ident($($parameter:ident: $type:ty),*): $target:expr, $arguments:expr, $given:expr
            => $next:literal($($word:expr),*);
    )*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
            // SAFETY: the caller passes what libc's function takes.
            unsafe {
                fitted($target, $arguments, $given, |$fitting| {
                    let words = [$($word as usize),*];
                    call_next($next, core::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
                }) as c_int
            }
        }
    )*};
}

starters! { fitting;
    execve(path: Path, words: List, given: List): at(AT_FDCWD, path), words, given => c"execve"(path, words, fitting);
    execv(path: Path, words: List): at(AT_FDCWD, path), words, own_environment() => c"execve"(path, words, fitting);
    execvpe(name: Path, words: List, given: List): searched(name), words, given => c"execvpe"(name, words, fitting);
    execvp(name: Path, words: List): searched(name), words, own_environment() => c"execvpe"(name, words, fitting);
    fexecve(file: c_int, words: List, given: List): Some(Target::Descriptor(file as usize)), words, given
        => c"fexecve"(file, words, fitting);
    execveat(directory: c_int, path: Path, words: List, given: List, flags: c_int): at(directory as usize, path), words, given
        => c"execveat"(directory, path, words, fitting, flags);
    posix_spawn(id: usize, path: Path, actions: usize, attributes: usize, words: List, given: List):
        at(AT_FDCWD, path), words, given => c"posix_spawn"(id, path, actions, attributes, words, fitting);
    posix_spawnp(id: usize, name: Path, actions: usize, attributes: usize, words: List, given: List):
        searched(name), words, given => c"posix_spawnp"(id, name, actions, attributes, words, fitting);
}

/// The forms that take a program's arguments one by one. With `has_environment`, that follows their null pointer.
unsafe fn with_listed(
    call: Arguments,
    has_environment: bool,
    start: unsafe extern "C" fn(Path, List, List) -> c_int,
) -> c_int {
    // SAFETY: the caller passes a path, and arguments that end with a null pointer.
    unsafe {
        let count = (1..usize::MAX).take_while(|&index| call.get(index) != 0).count();
        let given = if has_environment { call.get(count + 2) as List } else { own_environment() };
        let fill = |list: &mut Builder| (1..=count).try_for_each(|index| list.push(call.get(index) as Path));
        environment::build(count, 0, false, fill, |words| start(call.get(0) as Path, words, given)).unwrap_or(-1)
    }
}

macro_rules! listed_starters {
    ($($name:ident: $has_environment:literal, $start:ident;)*) => {$(
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            receive_variadic!($name::receive)
        }

        mod $name {
            pub extern "C" fn receive(call: super::Arguments) -> super::c_int {
                // SAFETY: the caller passes what libc's function takes.
                unsafe { super::with_listed(call, $has_environment, super::$start) }
            }
        }
    )*};
}

listed_starters! {
    execl: false, execve;
    execle: true, execve;
    execlp: false, execvpe;
}

/// `system` and `popen` take the process's own environment, so if the shell could not bear that, it changes for good.
unsafe fn start_shell(name: &CStr, command: usize, mode: usize) -> isize {
    // SAFETY: libc's variable holds a list, and the new one is never freed.
    unsafe {
        let environment = Environment::new(own_environment());
        let change = children::change_for(Target::Shell, core::ptr::null(), environment);
        if let Some(change) = change.filter(|_| !environment.asks_for_listing()) {
            environment.changed(change, true, |list| *environ() = list);
        }
        call_next(name, [command, mode, 0, 0, 0, 0])
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn system(command: usize) -> c_int {
    // SAFETY: the caller passes what libc's function takes.
    unsafe { start_shell(c"system", command, 0) as c_int }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn popen(command: usize, mode: usize) -> isize {
    // SAFETY: the caller passes what libc's function takes.
    unsafe { start_shell(c"popen", command, mode) }
}
