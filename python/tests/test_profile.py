"""`monomp.profile`. See test_package.py for the virtualenv that these run in."""

import tempfile
import unittest

import test_package


class Profile(unittest.TestCase):
    def python(self, script, **variables):
        with tempfile.TemporaryDirectory() as directory:
            test_package.Package.python(self, script, HERE=directory, TMPDIR=directory, **variables)

    def test_each_block_sees_only_its_own_regions(self):
        self.python("""
            import json, monomp
            os.chdir(os.environ["HERE"])
            run("system")
            with monomp.profile("report.json", "trace.json", quiet=True) as first:
                run("hashed"), run("hashed"), run("llvm")
                os.chdir("/")
            run("system")
            with monomp.profile(quiet=True) as second:
                run("system")

            def seen(result):
                return {region["library"].split("/")[-2]: region["calls"] for region in result.regions}

            assert (seen(first), seen(second)) == ({"hashed": 2, "llvm": 1}, {"system": 1}), (first.data, second.data)
            assert "probe (probe.so" in str(first)
            os.chdir(os.environ["HERE"])
            assert sorted(os.listdir()) == ["report.json", "trace.json"]
            with open("report.json") as report, open("trace.json") as trace:
                assert json.load(report) == first.data
                assert sum(event.get("cat") == "region" for event in json.load(trace)["traceEvents"]) == 3
        """)

    def test_children_report_separately_and_only_the_parent_prints(self):
        self.python("""
            import contextlib, io, monomp, subprocess
            printed = io.StringIO()
            with contextlib.redirect_stderr(printed), monomp.profile() as result:
                run("system")
                if child := os.fork():
                    assert os.waitpid(child, 0)[1] == 0
                    script = f"import monomp, ctypes; ctypes.CDLL('{SITE}/llvm/probe.so').probe()"
                    subprocess.run([sys.executable, "-B", "-c", script], check=True)
                else:
                    run("hashed")
            if not child:
                os._exit(len(printed.getvalue()) > 0)
            assert len({region["pid"] for region in result.regions}) == 3, result.data
            assert printed.getvalue() == result.text and "MONOMP_PROFILE" not in os.environ
        """)

    def test_errors_come_before_the_block_or_pass_through_it(self):
        self.python("""
            import monomp, unittest
            check = unittest.TestCase()
            with check.assertRaises(FileNotFoundError), monomp.profile(os.environ["HERE"] + "/absent/report.json"):
                sys.exit("the block ran")
            with check.assertRaises(KeyError), monomp.profile(quiet=True) as outer:
                with check.assertWarns(RuntimeWarning), monomp.profile() as inner:
                    run("system")
                run("system")
                raise KeyError
            assert (inner.regions, outer.regions[0]["calls"]) == ([], 2)
        """)
