"""Each thread follows the cap between native calls, and not inside one. Any CPython can run these."""

import os
import subprocess
import sys
import textwrap
import unittest

PRELUDE = """
import ctypes, sys, threading, time
import monomp

libc = ctypes.CDLL(None)
max_threads = libc.omp_get_max_threads
asked, lifted, seen = threading.Event(), threading.Event(), []

def beside_a_cap(work):
    thread = threading.Thread(target=work)
    with monomp.max_threads(2):
        thread.start()
        asked.wait()
    lifted.set()
    thread.join()
"""


class SafePoints(unittest.TestCase):
    def python(self, script):
        command = [sys.executable, "-B", "-W", "error", "-c", PRELUDE + textwrap.dedent(script)]
        environment = {**os.environ, "OMP_NUM_THREADS": "6"}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stderr)

    def test_a_thread_that_was_waiting_grows_back(self):
        self.python("""
            def work():
                seen.append(max_threads())
                asked.set()
                lifted.wait()
                seen.append(max_threads())
                seen.append(sys.gettrace())
            for _ in range(3):
                asked.clear(), lifted.clear()
                beside_a_cap(work)
            assert seen == [2, 6, None] * 3, seen
        """)

    def test_a_thread_in_a_loop_of_one_call_grows_back(self):
        self.python("""
            def work():
                seen.append(max_threads())
                threading.Timer(0.05, asked.set).start()
                while max_threads() == 2: pass
            beside_a_cap(work)
            assert seen == [2], seen
        """)

    def test_the_main_thread_grows_back(self):
        self.python("""
            def cap():
                with monomp.max_threads(2):
                    asked.set()
                    lifted.wait()
            thread = threading.Thread(target=cap)
            thread.start()
            asked.wait()
            assert max_threads() == 2
            lifted.set()
            thread.join()
            assert max_threads() == 6
        """)

    def test_a_thread_grows_back_though_it_goes_straight_into_a_function(self):
        self.python("""
            import os
            reader, writer = os.pipe()
            def work():
                seen.append(max_threads())
                (lambda _: seen.append(max_threads()))(os.read(reader, 1))
            thread = threading.Thread(target=work)
            with monomp.max_threads(2):
                thread.start()
                while not seen: time.sleep(0.01)
                time.sleep(0.1)
            os.write(writer, b"x")
            thread.join()
            assert seen == [2, 6], seen
        """)

    def test_a_native_call_keeps_its_size_when_a_cap_is_set(self):
        self.python("""
            import functools, operator, os
            reader, writer = os.pipe()
            def work():
                wait = functools.partial(os.read, reader, 1)
                seen.extend(map(operator.methodcaller("__call__"), [max_threads, wait, max_threads]))
                seen.append(max_threads())
            thread = threading.Thread(target=work)
            thread.start()
            while not seen: time.sleep(0.01)
            with monomp.max_threads(2):
                os.write(writer, b"x")
                thread.join()
            assert seen == [6, b"x", 6, 2], seen
        """)

    def test_the_cap_changes_while_workers_enter_and_leave_python(self):
        self.python("""
            body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
            end = time.monotonic() + 2
            def work():
                while time.monotonic() < end: libc.GOMP_parallel(body, None, 4, 0)
                seen.append("done")
            sys.setswitchinterval(1e-5)
            thread = threading.Thread(target=work)
            thread.start()
            while thread.is_alive():
                with monomp.max_threads(2): pass
            assert seen == ["done"], seen
        """)

    def test_a_tracer_and_a_profiler_miss_nothing(self):
        self.python("""
            def work():
                events = []
                def note(frame, event, _):
                    if frame.f_code is watched.__code__:
                        events.append((event, frame.f_lineno))
                    return note
                sys.settrace(note), sys.setprofile(note)
                size = watched()
                assert sys.gettrace() is note and sys.getprofile() is note
                seen.append((size, events))
            gate = threading.Lock()
            def watched():
                max_threads()
                threading.Timer(0.1, asked.set).start()
                threading.Thread(target=lambda: (lifted.wait(), gate.release())).start()
                gate.acquire()
                return max_threads()
            gate.acquire()
            beside_a_cap(work)
            alone = threading.Thread(target=work)
            alone.start(), alone.join()
            assert seen[0] == seen[1] and seen[0][0] == 6, seen
        """)

    def test_no_tool_id_is_kept(self):
        self.python("""
            beside_a_cap(lambda: (max_threads(), asked.set(), lifted.wait()))
            if hasattr(sys, "monitoring"):
                assert not any(map(sys.monitoring.get_tool, range(6)))
        """)
