"""For systems with no sandbox of their own: that of Linux, in a Docker or podman container.

Only the sandbox moves there. The judge stays on this machine and sends it programs and inputs over
the container's standard input. So no folder is mounted, the container never sees the checks or the
results, and every path and file is the user's own.
"""
