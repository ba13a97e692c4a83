"""`serve` opens by fast-forward, and holds that against a full replay in the background."""
from support.fault_layer import FAULT_LAYER, STRIPES, stripes_of, write_stripes
from support.frame_server import FrameServer


def serve(faults, *options):
    """The fast-forward leaves out 27 draws, so it never comes to a fault in a late one."""
    write_stripes(frames=10)
    return FrameServer("stripes.trace", "--library", FAULT_LAYER, "--env", f"RETRACE_FAULT={faults}", *options)


def stripes(server):
    server.image(3).save("out.png")
    return stripes_of()


def test_a_sound_fast_forward_is_confirmed():
    with serve("renumber") as server:
        frame = server.checked_frame()
        assert (frame["full_replay_check"], frame["fast_forwarded"]) == ("equal", True)


def test_a_full_replay_needs_no_check():
    with serve("renumber", "--full-replay") as server:
        assert server.get("frame")["full_replay_check"] is None


def test_the_full_replay_takes_over_where_it_differs():
    with serve("tint_from:29") as server:
        frame = server.checked_frame()
        assert (frame["full_replay_check"], frame["fast_forwarded"]) == ("differs", False)
        assert "render 2" in frame["full_replay_note"]
        assert stripes(server) == [STRIPES[0], (0, 51, 0), (0, 0, 102)]


def test_a_full_replay_that_crashes_is_told_of():
    with serve("crash:20") as server:
        frame = server.checked_frame()
        assert frame["full_replay_check"] == "failed" and "SIGSEGV" in frame["full_replay_note"]


def test_the_frame_is_served_while_the_check_runs_and_can_be_left():
    with serve("hang:20") as server:
        assert server.get("frame")["full_replay_check"] == "running" and stripes(server) == STRIPES
        assert server.post("frame", {"frame": 0})["full_replay_check"] is None
