"""`monomp.info`. See test_package.py for the virtualenv that these run in."""

import subprocess
import tempfile
import textwrap
import unittest

import test_package

HELPERS = """
import monomp
def sizes():
    info = monomp.info()
    return info["max_threads"], info["default_threads"]
"""


class Info(unittest.TestCase):
    def python(self, script, **variables):
        test_package.Package.python(self, HELPERS + textwrap.dedent(script), **variables)

    def test_the_cap_in_force(self):
        script = """
            assert sizes() == (6, 6)
            with monomp.max_threads(2):
                assert sizes() == (2, 2)
                with monomp.max_threads(None):
                    assert sizes() == (None, 8)
                with monomp.max_threads(20):
                    assert sizes() == (20, 8)
                if os.fork() == 0:
                    os._exit(sizes() != (2, 2))
                assert os.wait()[1] == 0
            assert sizes() == (6, 6)
        """
        self.python(script, OMP_NUM_THREADS="8", MONOMP_MAX_THREADS="6")

    def test_a_cap_before_first_use(self):
        script = """
            monomp.set_max_threads(None)
            assert sizes() == (None, 8)
            monomp.set_max_threads(100_000)
            assert sizes() == (100_000, 8)
            monomp.set_max_threads(7)
            assert sizes() == (7, 7)
            os.environ["OMP_NUM_THREADS"] = "5"
            assert sizes() == (7, 5) and max_threads() == 5 and monomp.info()["problems"] == []
        """
        self.python(script, OMP_NUM_THREADS="8", MONOMP_MAX_THREADS="6")

    def test_variables_that_came_too_late(self):
        script = """
            def check():
                info = monomp.info()
                late = {it["name"]: it["value"] for it in info["settings"] if "too late" in it["effect"]}
                assert late == {"OMP_NUM_THREADS": "3", "OMP_DYNAMIC": "false", "MONOMP_MAX_THREADS": "1"}, info
                assert sorted(problem.split()[0] for problem in info["problems"]) == sorted(late), info
                assert sizes() == (None, 8)

            assert max_threads() == 8
            os.environ.update(OMP_NUM_THREADS="3", MONOMP_MAX_THREADS="1", KMP_DUPLICATE_LIB_OK="True")
            del os.environ["OMP_DYNAMIC"]
            check()
            if os.fork() == 0:
                check()
                os._exit(0)
            assert os.wait()[1] == 0
            os.environ.update(OMP_NUM_THREADS="8", OMP_DYNAMIC="false")
            del os.environ["MONOMP_MAX_THREADS"]
            assert monomp.info()["problems"] == []
        """
        self.python(script, OMP_NUM_THREADS="8", OMP_DYNAMIC="false")

    def test_a_profiles_own_variable_is_no_problem(self):
        self.python("""
            for _ in range(2):
                with monomp.profile(quiet=True):
                    run("system")
                    assert monomp.info()["problems"] == [], monomp.info()
                assert monomp.info()["problems"] == [], monomp.info()
        """)

    def test_other_pools(self):
        def openblas(prefix, suffix, model, threads):
            return (
                f"int {prefix}openblas_get_parallel{suffix}(void) {{ return {model}; }}"
                f"int {prefix}openblas_get_num_threads{suffix}(void) {{ return {threads}; }}"
            )

        sources = {
            "numpy": openblas("scipy_", "64_", 1, 3),
            "scipy": openblas("scipy_", "", 1, 4),
            "wide": openblas("", "64_", 1, 5),
            "mute": "int openblas_get_parallel(void) { return 1; }",
            "serial": openblas("", "", 0, 1),
            "openmp": openblas("", "", 2, 6),
            "torch": "void pthreadpool_create(void) {}",
            "user": "",
        }
        with tempfile.TemporaryDirectory() as directory:
            for name, source in sources.items():
                # Each sees the first one's symbols too.
                needs = [] if name == "numpy" else ["-Wl,--no-as-needed", f"{directory}/numpy"]
                command = ["gcc", "-shared", "-fPIC", "-o", f"{directory}/{name}", *needs, "-xc", "-"]
                subprocess.run(command, input=source, text=True, check=True)
            self.python(f"""
                assert monomp.info()["other_pools"] == []
                os.chdir({directory!r})
                for name in {list(sources)}:
                    ctypes.CDLL(os.path.abspath(name), os.RTLD_GLOBAL)
                info = monomp.info()
                pools = [(it["kind"], os.path.relpath(it["path"]), it["threads"]) for it in info["other_pools"]]
                blas = [("openblas", *pool) for pool in [("numpy", 3), ("scipy", 4), ("wide", 5), ("mute", None)]]
                assert pools == [*blas, ("pthreadpool", "torch", None)], pools
            """)
