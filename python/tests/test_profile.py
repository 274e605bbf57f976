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

    def test_time_goes_to_the_users_line_and_names_the_packages_own(self):
        self.python(r"""
            import monomp, threading
            os.chdir(os.environ["HERE"])
            os.mkdir("site-packages")
            with open("site-packages/layers.py", "w") as file:
                file.write("class Layer:\n    def __init__(self, probe):\n        probe()\n")
            with open("modèle.py", "w", encoding="utf-8") as file:
                file.write("import layers\ndef pas(probe):\n    for _ in range(50):\n        layers.Layer(probe)\n")
                file.write("    probe()\n")
            sys.path += [os.getcwd(), os.path.abspath("site-packages")]
            import modèle
            probe = ctypes.CDLL(f"{SITE}/system/probe.so").probe
            with monomp.profile(quiet=True) as result:
                modèle.pas(probe)
                other = threading.Thread(target=modèle.pas, args=[probe])
                other.start(), other.join()
            lines = {(it["line"], it["function"], it["source"], it["calls"]) for it in result.lines}
            assert lines == {(4, "pas", "layers.Layer(probe)", 100), (5, "pas", "probe()", 2)}, result.lines
            through = {it["python"]["line"]: it["through"] for it in result.regions[0]["callers"]}
            assert through[5] is None and through[4]["line"] == 3 and through[4]["file"].endswith("layers.py")
            assert "modèle.py:4 in pas: layers.Layer(probe)" in result.text
        """)

    def test_a_notebooks_cells_keep_their_lines_apart_and_show_as_text(self):
        self.python(r"""
            import linecache, monomp
            probe = ctypes.CDLL(f"{SITE}/system/probe.so").probe
            with monomp.profile(html=os.environ["HERE"] + "/page.html", top=50, quiet=True) as result:
                for cell in range(20):
                    name, source = f"<cell {cell % 10}>", "\n" * (cell // 10) + "probe()  # <b>"
                    linecache.cache[name] = (0, None, ["probe()  # <b>\n"] * 2, name)
                    exec(compile(source, name, "exec"))
            found = {(it["file"], it["line"], it["calls"], it["source"]) for it in result.lines}
            assert found == {(f"<cell {n}>", line, 1, "probe()  # <b>") for n in range(10) for line in (1, 2)}, found
            shown = result._repr_html_()
            assert "&#60;cell 3&#62;:2" in shown and "<b>" not in shown and "<body" not in shown
            with open(os.environ["HERE"] + "/page.html", encoding="utf-8") as page:
                assert shown in page.read()
        """)

    def test_labels_nest_decorate_and_end_with_an_exception(self):
        self.python("""
            import contextlib, monomp, unittest
            @monomp.label("attention")
            def attend():
                run("system")
                raise KeyError
            with monomp.label("encoder"), monomp.profile(quiet=True) as result:
                with contextlib.suppress(KeyError):
                    attend()
                run("llvm")
            found = {it["label"]: it["calls"] for it in result.labels}
            assert found == {"encoder": 2, "encoder/attention": 1}, found
            unittest.TestCase().assertRaises(TypeError, monomp.label, attend)
        """)

    def test_workers_that_were_already_running_join_each_block(self):
        self.python("""
            import concurrent.futures, functools, monomp, multiprocessing
            warnings.simplefilter("ignore", DeprecationWarning)
            monomp.include_children()
            task = functools.partial(exec, f"import ctypes; ctypes.CDLL('{SITE}/system/probe.so').probe()")
            spawn = multiprocessing.get_context("spawn")
            with spawn.Pool(2) as pool, concurrent.futures.ProcessPoolExecutor(1, spawn) as executor:
                for calls in (3, 5):
                    pool.map(task, [{}] * 4)
                    with monomp.profile(quiet=True) as result:
                        pool.map(task, [{}] * calls), pool.apply(task, [{}]), executor.submit(task, {}).result()
                    assert sum(region["calls"] for region in result.regions) == calls + 2, result.text
            assert os.listdir(os.environ["HERE"]) == []
        """)

    def test_an_empty_profile_says_why(self):
        self.python("""
            import monomp, multiprocessing
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(int)
                with monomp.profile(quiet=True) as result:
                    pool.apply(int)
            assert "do not run on monomp" in result.text and "include_children" in result._repr_html_()
            assert "0 CPUs" not in result.text
        """)

    def test_each_rank_saves_its_own_file(self):
        script = """
            import monomp
            with monomp.profile(os.environ["HERE"] + "/report.json", quiet=True):
                run("system")
            assert os.listdir(os.environ["HERE"]) == ["report.rank1.json"]
        """
        self.python(script, PMI_RANK="1", PMI_SIZE="2")

    def test_python_can_end_while_daemon_threads_open_regions(self):
        script = """
            import monomp, threading, time
            probe = ctypes.CDLL(f"{SITE}/system/probe.so").probe
            def work():
                while True:
                    probe()
            os.environ["MONOMP_PROFILE"] = os.environ["HERE"]
            for _ in range(4):
                threading.Thread(target=work, daemon=True).start()
            time.sleep(0.2)
        """
        self.python(script)
