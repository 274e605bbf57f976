"""`monomp.include_children`. See test_package.py for the virtualenv that these run in."""

import ast
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import test_package
from test_package import PROGRAM

# Workers import this module, which never imports monomp.
WORKER = (
    test_package.PRELUDE
    + """
import multiprocessing, subprocess

def child():
    subprocess.run([sys.executable, "-c", "import worker; worker.one_pool()"], check=True)

def include():
    '''Returns the warnings.'''
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sys.modules["monomp"].include_children()
    return [str(warning.message) for warning in caught]
"""
)


class Children(unittest.TestCase):
    def python(self, script, launcher=(), **variables):
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "worker.py").write_text(WORKER)
            script = "import monomp\nfrom worker import *\n" + textwrap.dedent(script)
            variables.update(PYTHONPATH=directory, PYTHONDONTWRITEBYTECODE="1")
            test_package.Package.python(self, script, launcher, **variables)

    def test_every_kind_of_child_runs_on_monomp(self):
        self.python("""
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                assert "monomp" not in pool.apply(run, ["hashed"])
            monomp.include_children()
            child()
            assert os.system(f"{sys.executable} -c 'import worker; worker.one_pool()'") == 0
            for method in ("spawn", "forkserver"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    pool.apply(one_pool), pool.apply(child)
            one_pool()
        """)

    def test_only_the_loaders_variables_change_and_only_once(self):
        script = """
            del os.environ["LC_CTYPE"]
            before = dict(os.environ)
            monomp.include_children()
            after = dict(os.environ)
            assert {name for name, _ in after.items() ^ before.items()} <= {"LD_PRELOAD", "LD_AUDIT", "ASAN_OPTIONS"}
            assert after["LD_PRELOAD"].startswith("libm.so.6:"), after
            monomp.include_children()
            assert os.environ == after
            os.environ["LD_PRELOAD"] = "libm.so.6"
            monomp.include_children()
            assert os.environ == after
            os.environ["OMP_NUM_THREADS"] = "5"
            assert max_threads() == 5
        """
        self.python(script, LD_PRELOAD="libm.so.6", LC_CTYPE="C.UTF-8")

    def test_the_launchers_choices_are_kept(self):
        script = """
            before = dict(os.environ)
            monomp.include_children()
            assert os.environ == before
            child()
        """
        for flags in ([], ["--preload"], ["--no-audit"]):
            self.python(script, launcher=[PROGRAM, "run", *flags, "--"])

    def test_the_variables_outlast_the_process(self):
        with tempfile.NamedTemporaryFile("r") as saved:
            self.python(f"""
                monomp.include_children()
                with open({saved.name!r}, "w") as file:
                    file.write(repr({{name: value for name, value in os.environ.items() if name.startswith("LD_")}}))
            """)
            test_package.Package.python(self, "one_pool()", **ast.literal_eval(saved.read()))

    def test_an_embedding_application_is_not_started_again(self):
        self.python("""
            python, sys.executable = sys.executable, "/bin/false"
            monomp.include_children()
            sys.executable = python
            child()
        """)

    def test_a_failure_says_why_and_changes_nothing(self):
        self.python("""
            import unittest
            before, sys.executable = dict(os.environ), "/nonexistent/python"
            with unittest.TestCase().assertRaisesRegex(RuntimeError, "not found"):
                monomp.include_children()
            assert os.environ == before
        """)

    def test_running_workers_are_named(self):
        for method, words in [("forkserver", "forkserver"), ("spawn", "make their pool again")]:
            self.python(f"""
                with multiprocessing.get_context({method!r}).Pool(1) as pool:
                    pool.apply(os.getpid)
                    [warning] = include()
                    assert {words!r} in warning and include() == [], warning
            """)

    def test_lokys_workers_are_named(self):
        self.python("""
            import types
            with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
                process.stdin.write(b"x"), process.stdout.read(1)
                executor = types.SimpleNamespace(_processes={process.pid: process})
                sys.modules["joblib.externals.loky.reusable_executor"] = types.SimpleNamespace(_executor=executor)
                [warning] = include()
            assert "joblib.externals.loky.get_reusable_executor(reuse=True).shutdown()" in warning, warning
        """)

    def test_workers_that_have_monomp_are_not(self):
        self.python("""
            with multiprocessing.get_context("fork").Pool(1):
                assert include() == []
        """)

    def test_an_adopted_environment(self):
        with tempfile.TemporaryDirectory() as directory:
            copy = Path(directory, "venv")
            subprocess.run(["cp", "-a", sys.prefix, copy], check=True)
            subprocess.run([PROGRAM, "adopt", copy], check=True, capture_output=True)
            Path(directory, "worker.py").write_text(WORKER)
            script = f"""if True:
                import monomp
                from worker import *
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    pool.apply(one_pool)
                    assert include() == []
                child()
                sys.executable = {sys.executable!r}
                child()
            """
            environment = {**os.environ, "PYTHONPATH": directory}
            done = subprocess.run([copy / "bin/python", "-c", script], env=environment, capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr)
