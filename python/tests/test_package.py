"""tests/integration/python.rs runs these, in a virtualenv whose packages `system`, `hashed` and `llvm` use OpenMP."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

PROGRAM = Path(sys.prefix, "bin/monomp")
PRELUDE = """
import ctypes, os, sys, sysconfig, warnings
warnings.simplefilter("error")
SITE = sysconfig.get_path("platlib")

def run(package):
    '''Runs a region in the package, and returns the name of the runtime that served it.'''
    probe = ctypes.CDLL(f"{SITE}/{package}/probe.so").probe
    probe.restype = ctypes.c_char_p
    return os.path.basename(probe().decode())

def mapped():
    with open("/proc/self/maps") as maps:
        paths = {line.split(None, 5)[-1].strip() for line in maps}
    return sorted(path for path in paths if os.path.basename(path).startswith(("libgomp", "libomp")))

def one_pool():
    assert all("monomp" in run(package) for package in ("system", "hashed", "llvm"))
    assert len(mapped()) == 1, mapped()

def max_threads():
    return ctypes.CDLL(None).omp_get_max_threads()
"""


class Package(unittest.TestCase):
    def python(self, script, launcher=(), **variables):
        """Each test needs a process that has loaded nothing yet."""
        command = [*launcher, sys.executable, "-B", "-c", PRELUDE + textwrap.dedent(script)]
        done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, timeout=120)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr)

    def test_without_the_import_there_are_three_runtimes(self):
        self.python("""
            assert len({run(package) for package in ("system", "hashed", "llvm")}) == 3
        """)

    def test_the_import_gives_one_pool_that_survives_a_fork(self):
        with tempfile.TemporaryDirectory() as temporary:
            script = """
                import monomp
                one_pool()
                warnings.simplefilter("ignore", DeprecationWarning)
                if os.fork() == 0:
                    one_pool()
                    os._exit(0)
                assert os.wait()[1] == 0
            """
            self.python(script, TMPDIR=temporary)
            self.assertEqual(os.listdir(temporary), [])

    def test_no_temporary_directory_is_needed(self):
        self.python("""
            import tempfile
            tempfile.tempdir = "/nonexistent"
            import monomp
            one_pool()
        """)

    def test_a_runtime_opened_by_its_path_does_no_work(self):
        self.python("""
            import glob, monomp
            [libomp] = glob.glob(f"{sys.prefix}/lib/libomp*")
            ctypes.CDLL(libomp, os.RTLD_GLOBAL)
            assert "monomp" in run("llvm")
            assert monomp.info()["other_runtimes"] == [os.path.realpath(libomp)]
        """)

    def test_a_late_import_names_what_is_loaded_and_changes_nothing(self):
        self.python("""
            run("hashed"), run("llvm")
            loaded = mapped()
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                import monomp
            [warning] = caught
            assert warning.category is monomp.ImportedTooLateWarning
            assert warning.filename == "<string>", warning.filename
            assert len(loaded) == 2 and all(path in str(warning.message) for path in loaded), warning.message
            info = monomp.info()
            assert not info["active"] and sorted(info["other_runtimes"]) == loaded, info
            assert "monomp" not in run("system")
        """)

    def test_after_a_late_import_the_cap_and_the_profile_say_why_they_do_nothing(self):
        self.python("""
            run("hashed")
            [loaded] = mapped()
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                import monomp
                with monomp.max_threads(1), monomp.profile(quiet=True):
                    monomp.set_max_threads(1)
                monomp.max_threads(1)(len)("")
            names = [str(warning.message).split()[0] for warning in caught[1:]]
            assert names == [f"monomp.{it}" for it in ("max_threads", "profile", "set_max_threads", "max_threads")]
            for warning in caught:
                assert (warning.category, warning.filename) == (monomp.ImportedTooLateWarning, "<string>"), warning
                assert loaded in str(warning.message)
            assert "too late" in monomp.info()["problems"][0]
        """)

    def test_under_the_launcher_no_import_is_late_and_no_copy_is_added(self):
        script = """
            run("hashed")
            import monomp
            one_pool()
            assert monomp.info()["active"]
            with monomp.max_threads(1):
                assert max_threads() == 1
        """
        self.python(script, launcher=[PROGRAM, "run", "--"], OMP_NUM_THREADS="4")

    def test_settings_can_still_be_made_after_the_import_and_info(self):
        self.python("""
            import monomp
            monomp.info()
            os.environ["OMP_NUM_THREADS"] = "5"
            assert max_threads() == 5
        """)

    def test_info_describes_the_process(self):
        script = """
            import monomp
            info = monomp.info()
            assert set(info) == set(monomp.Info.__annotations__)
            assert info["version"] == monomp.__version__ != ""
            assert info["active"] and [info["library"]] == mapped() and info["other_runtimes"] == [], info
            assert info["cpus"] == len(os.sched_getaffinity(0)) and info["default_threads"] == 7, info
            assert ("OMP_NUM_THREADS", "7") in [(entry["name"], entry["value"]) for entry in info["settings"]], info
            assert any("sideways" in problem for problem in info["problems"]), info
        """
        self.python(script, OMP_NUM_THREADS="7", OMP_SCHEDULE="sideways")

    def test_the_cap_reaches_every_thread_and_is_undone(self):
        script = """
            import concurrent.futures, contextlib, monomp
            with concurrent.futures.ThreadPoolExecutor(1) as other:
                both = lambda: (max_threads(), other.submit(max_threads).result())
                assert both() == (6, 6)
                with monomp.max_threads(2):
                    assert both() == (2, 2)
                    one_pool()
                    with contextlib.suppress(KeyError), monomp.max_threads(None):
                        assert both() == (8, 8)
                        raise KeyError
                    assert both() == (2, 2)
                assert both() == (6, 6)
        """
        self.python(script, OMP_NUM_THREADS="8", MONOMP_MAX_THREADS="6")

    def test_caps_can_end_in_any_order(self):
        script = """
            import monomp
            first, second = monomp.max_threads(2), monomp.max_threads(3)
            first.__enter__(), second.__enter__()
            first.__exit__(None, None, None)
            assert max_threads() == 3
            second.__exit__(None, None, None)
            assert max_threads() == 8
        """
        self.python(script, OMP_NUM_THREADS="8")

    def test_a_cap_that_is_never_entered_warns_at_its_line(self):
        self.python("""
            import monomp
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                monomp.max_threads(1); first = sys._getframe().f_lineno
                kept = monomp.max_threads(2)
                assert len(caught) == 1 and "monomp.set_max_threads(2)" in repr(kept)
                del kept
            assert [(it.filename, it.lineno) for it in caught] == [("<string>", first), ("<string>", first + 1)]
            assert caught[0].category is RuntimeWarning and "monomp.set_max_threads(1)" in str(caught[0].message)
        """)

    def test_a_cap_can_be_stored_or_decorate(self):
        script = """
            import monomp
            stored = monomp.max_threads(3)

            @monomp.max_threads(2)
            def nested(depth):
                return nested(depth - 1) if depth else max_threads()

            assert max_threads() == 8
            with stored as nothing:
                assert (nothing, max_threads(), nested(2), nested(0), max_threads()) == (None, 3, 2, 2, 3)
            assert max_threads() == 8 and nested.__name__ == "nested"
        """
        self.python(script, OMP_NUM_THREADS="8")

    def test_a_cap_for_good_holds_outside_every_block(self):
        script = """
            import concurrent.futures, monomp
            with concurrent.futures.ThreadPoolExecutor(1) as other:
                both = lambda: (max_threads(), other.submit(max_threads).result())
                assert both() == (8, 8)
                monomp.set_max_threads(3)
                assert both() == (3, 3)
                with monomp.max_threads(5):
                    monomp.set_max_threads(2)
                    assert both() == (5, 5)
                assert both() == (2, 2)
                monomp.set_max_threads(None)
                assert both() == (8, 8)
        """
        self.python(script, OMP_NUM_THREADS="8")

    def test_a_bad_cap_is_refused(self):
        script = """
            import monomp, unittest
            for limit, error in [(0, ValueError), (-1, ValueError), (2.5, TypeError), ("2", TypeError)]:
                with unittest.TestCase().assertRaises(error), monomp.max_threads(limit):
                    pass
                unittest.TestCase().assertRaises(error, monomp.set_max_threads, limit)
            with monomp.max_threads(2**32 + 1):
                assert max_threads() == 8
        """
        self.python(script, OMP_NUM_THREADS="8")

    def test_the_program_is_found_without_path(self):
        script = """
            import monomp
            assert monomp._library.program().samefile(f"{sys.prefix}/bin/monomp")
        """
        self.python(script, PATH="")

    def test_a_checkout_takes_the_library_from_the_program(self):
        script = """
            import monomp
            assert not monomp.__file__.startswith(SITE)
            one_pool()
        """
        self.python(script, PYTHONPATH=str(Path(__file__).resolve().parents[1]), PATH=str(PROGRAM.parent))
