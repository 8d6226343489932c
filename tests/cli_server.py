"""The real CLI without its seconds of imports: each call is a fork of a process that has them.

The `qiime` that `serving` puts on PATH hands over its arguments, folder, environment and streams.
"""

import json
import os
import socket
import socketserver
import subprocess
import sys
import traceback
from contextlib import contextmanager
from importlib import import_module
from pkgutil import walk_packages

CLIENT = """#!{python} -IS
import json, os, socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(server.recv(8) or 1))
"""


@contextmanager
def serving(folder, environment):
    """Yield the environment, with a quick `qiime` first on its PATH."""
    address = str(folder / "socket")
    (folder / "qiime").write_text(CLIENT.format(python=sys.executable, address=address))
    (folder / "qiime").chmod(0o755)
    # A fork ends without the handlers that delete QIIME 2's temporary folders.
    settings = environment | {"TMPDIR": str(folder)}
    command = [sys.executable, __file__, address]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "ready\n"
            yield settings | {"PATH": f"{folder}{os.pathsep}{environment['PATH']}"}
        finally:
            server.terminate()


class Call(socketserver.StreamRequestHandler):
    def handle(self):
        from q2cli.__main__ import qiime

        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
        arguments, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv = ["qiime", *arguments]
        status = 1
        try:
            qiime(arguments, prog_name="qiime")
        except SystemExit as end:
            status = end.code or 0
        except Exception:
            traceback.print_exc()
        sys.stdout.flush()
        sys.stderr.flush()
        self.wfile.write(str(status).encode())


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


def import_everything():
    from qiime2.sdk import PluginManager

    import q2_quikr
    from q2_quikr.composition import Sequences, train

    PluginManager()
    import_module("q2cli.core.cache")
    for module in walk_packages(q2_quikr.__path__, "q2_quikr."):
        import_module(module.name)
    # numba imports most of itself when the first kernel is called.
    train(["gene"], Sequences.from_text(["GATTACA" * 9]))


if __name__ == "__main__":
    import_everything()
    with Server(sys.argv[1], Call) as server:
        print("ready", flush=True)
        server.serve_forever()
