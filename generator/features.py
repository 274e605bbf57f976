"""What programs must do without: features that a compiler lacks or gets wrong, or that its own runtime does.

Parts ask for a feature by name, with `Site.has`. `NAME@outside` is lacking only outside every parallel region.
"""

from __future__ import annotations

from .compilers import Compiler

NEVER = 1000
GNU, LLVM, FORTRAN = ("gcc", "gfortran"), ("clang", "flang"), ("gfortran", "flang")

# The families, the first version for which the features are generated, and the features.
COMPILER_LACKS: list[tuple[tuple[str, ...], int, str]] = [
    # Fortran has no unsigned variables, and its loops include their bound.
    (FORTRAN, NEVER, "c_loops"),
    # Not implemented.
    (GNU, 13, "inoutset all_memory taskwait_nowait"),
    (("clang",), 18, "scope"),
    (("clang",), NEVER, "scope_task_reduction"),
    (("flang",), NEVER, "all_memory iterator target_iterator depobj taskwait_depend doacross scope"),
    (("flang",), NEVER, "conditional_lastprivate conditional_sections target_firstprivate_array"),
    (("flang",), NEVER, "task_reduction taskloop_reduction parallel_task_reduction loop_task_reduction"),
    (("flang",), NEVER, "sections_task_reduction cancellable_sections_task_reduction"),
    (("flang",), NEVER, "nonmonotonic_runtime final_beside_detach"),
    (("flang",), NEVER, "target_firstprivate distribute_lastprivate scan taskloop_collapse"),
    # The compiler crashes.
    (GNU, NEVER, "target_iterator iterator_beside_inoutset"),
    (("gfortran",), NEVER, "array_task_reduction"),
    (("clang",), 17, "untied_cancel"),
    # The copy shares the original's elements.
    (("gfortran",), 13, "target_firstprivate_array"),
    # The runtime is given other addresses than those in the iterator's range.
    (("gfortran",), NEVER, "iterator"),
    # A falling step or sink is passed as a large positive number.
    (GNU, NEVER, "narrow_unsigned_descent narrow_unsigned_sinks unsigned_descending_sinks"),
    # The modifier is accepted and dropped.
    (("clang",), 20, "strict"),
    (("flang",), NEVER, "strict"),
    # The record of the last iteration is static, and never reset.
    (("clang",), NEVER, "conditional_lastprivate conditional_sections"),
    # The buffer exists only for a combined construct, is overrun by a short loop, and omits the original value.
    (("clang",), NEVER, "scan"),
    # The chunk is widened, and the loop over it is then left out.
    (GNU, NEVER, "simd_static_1"),
    # The bounds of a static chunk are computed in the loop variable's type, and overflow it.
    (GNU, NEVER, "narrow_static_chunk"),
    # The reduction's result is lost.
    (GNU, NEVER, "cancellable_sections_task_reduction"),
    # The linear variable is not set.
    (GNU, NEVER, "linear_beside_task_reduction"),
    # The iteration with the greatest unsigned value counts as the last.
    (GNU, NEVER, "conditional_in_any_loop"),
    # A `target` region on the host works on the original variables.
    (("flang",), NEVER, "target_private_scalar target_task"),
    # A task's copy of its event is made before the event exists.
    (("flang",), NEVER, "own_event discarded_event_of_body"),
    # The compiler's output is rejected by its back end.
    (("flang",), NEVER, "taskloop_computed_step"),
    # The variable is read before it is set, and written back by the wrong thread.
    (("flang",), NEVER, "linear"),
    # Each team runs the whole loop, or the runtime is given no chunk size.
    (("flang",), NEVER, "composite_schedules"),
    # An empty loop reaches the runtime with a trip count of billions.
    (("clang",), NEVER, "empty_grainsize empty_doacross_nest"),
    # The program crashes, on any runtime.
    (GNU, NEVER, "empty_scan"),
]

# These apply only with --own-runtime.
RUNTIME_LACKS: list[tuple[tuple[str, ...], int, str]] = [
    # monomp promises more than the specification does.
    (GNU + LLVM, NEVER, "fork busy_fork tasks_at_thread_end far_ahead"),
    # Both hang or crash when an event is fulfilled after its task's body, above all in a team of one.
    (GNU + LLVM, NEVER, "foreign_fulfilment late_fulfilment undeferred_detach"),
    (GNU + LLVM, NEVER, "discarded_event_of_body discarded_event_of_parent"),
    # libgomp lets a successor start early.
    (GNU, NEVER, "inoutset all_memory detach"),
    # Outside a region libgomp misses a taskgroup's cancellation, and lets a task change its parent's ICVs.
    (GNU, NEVER, "cancel_taskgroup@outside task_icvs@outside"),
    # libgomp sometimes hangs at the end of a cancelled region.
    (GNU, NEVER, "cancel_parallel"),
    # libgomp crashes when a region starts inside the team that it makes for a construct outside any region.
    (GNU, NEVER, "orphaned target_task@outside task_reduction@outside taskloop_reduction@outside"),
    # libomp hangs, because a nonmonotonic loop waits for every thread, or loses iterations after a cancellation.
    (LLVM, NEVER, "absent_thread cancel_for cancel_sections"),
    # libomp does not wait for a target task, and hangs on a detached task in a team of one.
    (LLVM, NEVER, "target_task detach@outside"),
    # libomp mishandles sets in a wait or an undeferred task, and two kinds of dependence on one address.
    (LLVM, NEVER, "undeferred_in_set mixed_kinds taskwait_inoutset"),
    # libomp drops the modifier, and aborts when an untied task is cancelled.
    (LLVM, NEVER, "monotonic_runtime untied_cancel"),
    # libomp 16 fails its own assertions.
    (("clang",), 17, "detach untied"),
    # libomp hangs in flang's regions that can be cancelled.
    (("flang",), NEVER, "cancel_parallel"),
]


def lacking(compiler: Compiler, on_own_runtime: bool) -> set[str]:
    rows = COMPILER_LACKS + RUNTIME_LACKS * on_own_runtime
    return {
        feature
        for families, since, features in rows
        if compiler.family in families and compiler.version < since
        for feature in features.split()
    }
