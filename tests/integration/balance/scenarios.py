"""Real jobs under `monomp run --balance`, on 16 imaginary CPUs. Each test waits for states, and times nothing."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

PROGRAM, JOB = os.environ["PROGRAM"], os.environ["JOB"]
PATIENCE = 60

PRELUDE = f"""
import contextlib, ctypes, os, subprocess, sys, threading, time

def library():
    return ctypes.CDLL(os.environ["LIBRARY"])

def until(condition):
    end = time.monotonic() + {PATIENCE}
    while not condition():
        assert time.monotonic() < end, "the state did not come"

def sized(size):
    until(lambda: (native.team(), native.omp_get_max_threads()) == (size, size))

def share_is(share):
    until(lambda: native.team() and ctypes.CDLL(None).monomp_get_share() == share)

def stays(size):
    end = time.monotonic() + 0.5
    while time.monotonic() < end:
        assert (native.team(), native.omp_get_max_threads()) == (size, size), native.omp_get_max_threads()

@contextlib.contextmanager
def company():
    with subprocess.Popen([os.environ["JOB"]], stdout=subprocess.DEVNULL) as job:
        try:
            yield
        finally:
            job.kill()
"""


class Scenario(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name, "jobs")
        self.environment = {
            **os.environ,
            "LD_PRELOAD": os.environ["MACHINE"],
            "MONOMP_BALANCE_DIR": str(self.directory),
            "SCRATCH": scratch.name,
            "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}",
            "PYTHONPATH": os.environ["PACKAGE"],
        }

    def start(self, *words, flags=("--balance",), **settings):
        command, pipe = [PROGRAM, "run", *flags, "--", JOB, *words], subprocess.PIPE
        job = subprocess.Popen(command, env=self.environment | settings, stdout=pipe, stderr=pipe, bufsize=0)
        job.seen = []
        self.addCleanup(job.communicate)
        self.addCleanup(job.kill)
        return job

    def reaches(self, job, promise, team):
        end = time.monotonic() + PATIENCE
        while True:
            while select.select([job.stdout], [], [], 0.02)[0] and (line := job.stdout.readline()):
                job.seen.append(tuple(map(int, line.split())))
            if job.seen[-1:] == [(promise, team)]:
                return
            self.assertLess(time.monotonic(), end, job.seen)

    def until(self, condition):
        end = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), end)
            time.sleep(0.02)

    def top(self, *flags):
        return subprocess.run([PROGRAM, "top", *flags], env=self.environment, capture_output=True, text=True)

    def jobs(self):
        return json.loads(self.top("--json").stdout)["jobs"]

    def python(self, script, launcher=(PROGRAM, "run", "--balance", "--"), loads="native = library()\n"):
        source = PRELUDE + loads + textwrap.dedent(script)
        command = [*launcher, sys.executable, "-B", "-W", "ignore::DeprecationWarning", "-c", source]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=5 * PATIENCE)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr)


class NativeJobs(Scenario):
    def test_a_job_gives_way_and_grows_back_however_its_company_leaves(self):
        first = self.start()
        for leaving in (signal.SIGUSR1, signal.SIGSTOP, signal.SIGKILL):
            self.reaches(first, 16, 16)
            second = self.start()
            self.reaches(second, 16, 8)
            self.reaches(first, 16, 8)
            second.send_signal(leaving)
        self.reaches(first, 16, 16)
        self.assertEqual({promise for promise, _ in first.seen}, {16})

    def test_at_declared_safe_points_the_promise_follows_too(self):
        first, second = self.start("declares"), self.start()
        self.reaches(first, 8, 8)
        second.kill()
        self.reaches(first, 16, 16)
        self.assertTrue(all(promise == team for promise, team in first.seen), first.seen)

    def test_a_size_that_is_named_or_relied_on_is_never_cut(self):
        for mode, size in (("named", 12), ("exact", 16)):
            other, job = self.start(), self.start(mode)
            self.reaches(other, 16, 8)
            self.reaches(job, 16, size)
            self.assertEqual(job.seen, [(16, size)])
            other.kill()
            job.kill()

    def test_a_size_that_the_user_set_is_a_bound_and_leaves_the_rest(self):
        small, large = self.start(OMP_NUM_THREADS="5"), self.start()
        self.reaches(large, 16, 11)
        self.reaches(small, 5, 5)

    def test_masks_that_overlap_in_part(self):
        jobs = self.start(FIRST_CPU="900", CPUS="8"), self.start(FIRST_CPU="904", CPUS="8")
        for job in jobs:
            self.reaches(job, 8, 6)

    def test_a_program_that_is_not_balanced_counts(self):
        cpus = len(os.sched_getaffinity(0))
        if cpus == 1:
            self.skipTest("one CPU cannot be divided")
        job = self.start(LD_PRELOAD="")
        for _ in range(2 * cpus):
            self.start(flags=(), LD_PRELOAD="", OMP_NUM_THREADS="1")
        self.until(lambda: [0 < entry["share"] < cpus for entry in self.jobs() if entry["pid"] == job.pid] == [True])

    def test_without_the_switch_nothing_is_shared(self):
        for job in (self.start(flags=()), self.start(flags=(), MONOMP_BALANCE="false")):
            self.reaches(job, 16, 16)
        self.assertFalse(self.directory.exists())

    def test_top_shows_the_jobs_that_run(self):
        self.assertEqual(self.jobs(), [])
        first, second = self.start("\x1b[2J"), self.start(flags=(), MONOMP_BALANCE=' "True" ')
        self.until(lambda: [job["share"] for job in self.jobs() if job["cpu_used"] > 0] == [8, 8])
        entry = next(job for job in self.jobs() if job["pid"] == first.pid)
        self.assertEqual((entry["command"], entry["cpus"]), ([JOB, "\x1b[2J"], list(range(900, 916))))
        table = self.top().stdout
        self.assertTrue("900-915" in table and "\x1b" not in table, table)

        ours, theirs = pty.openpty()
        live = subprocess.Popen([PROGRAM, "top"], env=self.environment, stdout=theirs)
        with live, open(ours, "rb") as screen:
            os.close(theirs)
            frames = 0
            while frames < 2:
                frames += b"SHARE" in screen.readline()
            live.terminate()
        second.send_signal(signal.SIGSTOP)
        self.until(lambda: [job["pid"] for job in self.jobs()] == [first.pid])


class PythonJobs(Scenario):
    def test_every_thread_follows_while_the_main_one_is_blocked(self):
        self.python("""
            def work():
                sized(16)
                with company(): sized(8)
                sized(16)
                done.append(True)
            done, thread = [], threading.Thread(target=work)
            thread.start()
            thread.join()
            assert done and "monomp" not in sys.modules
        """)

    def test_request_threads_divide_the_cpus(self):
        self.python("""
            sizes, is_over = {}, False
            def work():
                while not is_over: sizes[threading.get_ident()] = native.team()
            threads = [threading.Thread(target=work, daemon=True) for _ in range(4)]
            for thread in threads: thread.start()
            until(lambda: time.sleep(0.01) or list(sizes.values()) == [4] * 4)
            is_over = True
            sized(16)
        """)

    def test_a_native_call_keeps_its_size_through_callbacks(self):
        self.python("""
            @ctypes.CFUNCTYPE(None)
            def callback():
                if len(steps) == 1:
                    scene.enter_context(company())
                    share_is(8)
                elif len(steps) == 3:
                    scene.close()
                    share_is(16)
                steps.append(time.sleep(0.1))
            sized(16)
            steps, scene = [], contextlib.ExitStack()
            for after in (8, 16):
                assert native.is_steady(callback, 3)
                sized(after)
        """)

    def test_so_does_one_under_a_cap_that_another_thread_lifts(self):
        script = """
            import monomp
            native, block = library(), monomp.max_threads(2)
            @ctypes.CFUNCTYPE(None)
            def callback():
                lifter = threading.Thread(target=block.__exit__, args=[None] * 3)
                lifter.start(), lifter.join()
            block.__enter__()
            assert native.is_steady(callback, 1)
            assert native.team() == 16
        """
        self.python(script, launcher=(), loads="")

    def test_a_share_that_is_written_back_does_not_stick(self):
        self.python("""
            with company():
                sized(8)
                native.write_back()
                saved = native.omp_get_max_threads()
                native.omp_set_num_threads(1)
                native.omp_set_num_threads(saved)
            sized(16)
            native.omp_set_num_threads(8)
            stays(8)
        """)

    def test_pytorchs_setter_holds_though_it_names_the_share(self):
        self.python("""
            with company():
                sized(8)
                native._ZN2at15set_num_threadsEi(8)
            share_is(16)
            stays(8)
        """)

    def test_threadpoolctl_holds_for_its_block_and_no_longer(self):
        self.python("""
            import threadpoolctl
            for limits, inside in (({"openmp": 8}, 8), ({"openmp": 3}, 3), ({"blas": 1}, 16)):
                with company():
                    sized(8)
                    block = threadpoolctl.threadpool_limits(limits)
                with block:
                    share_is(16)
                    sized(inside)
                    with threadpoolctl.threadpool_limits({"blas": 1}): pass
                    if inside < 16: stays(inside)
                sized(16)
        """)

    def test_tracers_and_profilers_keep_their_hooks(self):
        self.python("""
            events = set()
            def tracer(frame, event, _):
                events.add(frame.f_code.co_name)
                return tracer
            def last(): pass
            sys.settrace(tracer), sys.setprofile(tracer)
            with company(): sized(8)
            sized(16)
            last()
            assert sys.gettrace() is tracer and sys.getprofile() is tracer and "last" in events
        """)

    def test_a_forked_child_is_a_job_of_its_own(self):
        self.python("""
            sized(16)
            (reader, writer), signal = os.pipe(), os.environ["MONOMP_BALANCE_DIR"] + ".seen"
            if not os.fork():
                sized(8)
                os.write(writer, b"x")
                until(lambda: native.team() and os.path.exists(signal))
                sized(16)
                os._exit(0)
            os.set_blocking(reader, False)
            until(lambda: native.team() and open(reader, "rb", closefd=False).read())
            sized(8)
            open(signal, "w").close()
            assert os.wait()[1] == 0
        """)

    def test_openblas_follows_with_no_use_of_openmp_and_keeps_its_ceiling(self):
        script = """
            blas = ctypes.CDLL(os.environ["OPENBLAS"])
            size = blas.scipy_openblas_get_num_threads
            with company():
                until(lambda: size() == 8)
                if not os.fork():
                    until(lambda: size() == 8 and ctypes.CDLL(None).monomp_get_share())
                    os._exit(0)
                assert os.wait()[1] == 0
            until(lambda: size() == 12)
            blas.scipy_openblas_set_num_threads(10)
            with company(): until(lambda: size() == 8)
            until(lambda: size() == 10)
            os.environ["OMP_NUM_THREADS"] = "3"
            assert library().team() == 3
        """
        self.python(script, loads="")

    def test_a_limit_on_openblas_holds_though_it_equals_the_share(self):
        self.python("""
            import shutil, threadpoolctl
            blas = ctypes.CDLL(shutil.copy(os.environ["OPENBLAS"], os.environ["SCRATCH"] + "/libopenblas.so"))
            with company():
                until(lambda: native.team() and blas.openblas_get_num_threads() == 8)
                block = threadpoolctl.threadpool_limits({"blas": 8})
            with block:
                sized(16)
                stays(16)
                assert blas.openblas_get_num_threads() == 8
            until(lambda: blas.openblas_get_num_threads() == 12)
        """)

    def test_the_package_turns_it_on_for_threads_that_are_already_running(self):
        script = """
            import monomp
            native = library()
            def work():
                sized(16)
                started.set()
                sized(8)
                seen.append(monomp.info()["share"])
            seen, started, thread = [], threading.Event(), threading.Thread(target=work)
            thread.start()
            started.wait()
            assert monomp.info()["share"] is None
            monomp.include_children()
            assert monomp.balance() and monomp.balance()
            with company(): thread.join()
            assert seen and seen[0] and monomp.info()["problems"] == [], (seen, monomp.info())
        """
        self.python(script, launcher=(), loads="")


class Directory(Scenario):
    def runs_unbalanced(self, cause):
        jobs = self.start(), self.start("declares")
        for job in jobs:
            self.reaches(job, 16, 16)
        for job in jobs:
            job.kill()
            complaint = job.stderr.read().decode()
            self.assertTrue(complaint.count("\n") == 1 and cause in complaint and "jobs" in complaint, complaint)
            self.assertEqual(job.seen, [(16, 16)])

    def test_one_that_others_can_use_is_refused(self):
        self.directory.mkdir()
        self.directory.chmod(0o777)
        self.runs_unbalanced("open to others")
        self.assertEqual((self.top().returncode, os.listdir(self.directory)), (2, []))

    def test_a_link_or_a_file_is_refused(self):
        self.directory.symlink_to(self.directory.parent)
        self.runs_unbalanced("Not a directory")
        self.directory.unlink()
        self.directory.write_text("mine")
        self.runs_unbalanced("Not a directory")

    def test_one_that_goes_bad_gives_the_cpus_back(self):
        jobs = self.start("declares"), self.start()
        self.reaches(jobs[0], 8, 8)
        self.directory.chmod(0o755)
        for job in jobs:
            self.reaches(job, 16, 16)

    def test_damage_and_other_containers_hold_no_share(self):
        first = self.start()
        self.until(lambda: self.directory.exists() and os.listdir(self.directory))
        namespace = os.stat("/proc/self/ns/pid").st_ino
        claim = f"monomp-job 1\nexpires {time.monotonic_ns() + 9 * 10**9}\n" + f"busy 16 16 {'0,' * 14}ffff0\n" * 3
        (self.directory / f"job-{namespace + 1}-{first.pid}").write_text(claim)
        (self.directory / f"job-{namespace}-{os.getpid()}").write_bytes(b"\xff" * 5_000_000)
        (self.directory / "notes").write_text("mine")
        os.mkfifo(self.directory / f"job-{namespace}-{os.getppid()}")
        second = self.start()
        self.reaches(first, 16, 8)
        self.assertEqual({team for _, team in first.seen}, {16, 8})
        self.assertEqual({job["pid"] for job in self.jobs()}, {first.pid, second.pid})
        self.assertTrue((self.directory / "notes").exists())

    def test_a_killed_job_is_cleared_away_and_one_that_exits_leaves_nothing(self):
        self.python("""
            records = lambda: {name.rstrip("~") for name in os.listdir(os.environ["MONOMP_BALANCE_DIR"])}
            with company(): sized(8)
            until(lambda: len(records()) == 1)
        """)
        self.assertEqual(os.listdir(self.directory), [])
