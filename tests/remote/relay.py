"""Stands between retrace and a remote's command, and meddles with the packets that go `up` to the worker or `down`.

relay.py up|down ACTION VALUE COMMAND...
    cut N, cut-inside N   kills the command before packet N, or in the middle of it; the greeting is packet 0
    stall N               passes nothing on from packet N on, in either direction, like a cable that is pulled
    repeat SIZE           sends each packet with a payload of that size twice
    edit OLD=NEW          replaces these bytes
    list FILE             appends the size of each packet
"""
import os
import struct
import subprocess
import sys
import threading

direction, action, value, *command = sys.argv[1:]
child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
stalled = threading.Event()


def packets(source):
    yield source.readline()
    while len(header := source.read(24)) == 24:
        yield header + source.read(sum(struct.unpack("<3Q", header)[1:]))


def is_heartbeat(packet):
    return packet[4:] == bytes(4) + struct.pack("<2Q", 1, 0) + b"\x80"


def relay(name, source, target):
    count = 0
    for packet in packets(source):
        is_counted = name == direction and not (name == "down" and is_heartbeat(packet))
        if is_counted and action == "list":
            with open(value, "a") as sizes:
                print(len(packet), file=sizes)
        elif is_counted and action == "repeat":
            packet *= 2 if packet[16:24] == struct.pack("<Q", int(value)) else 1
        elif is_counted and action == "edit":
            packet = packet.replace(*(text.encode() for text in value.split("=")))
        elif is_counted and count == int(value) and action == "stall":
            stalled.set()
        elif is_counted and count == int(value):
            target.write(packet[:len(packet) // 2] if action == "cut-inside" else b"")
            target.flush()
            child.kill()
            os._exit(255)
        count += is_counted
        if not stalled.is_set():
            target.write(packet)
            target.flush()
    target.close()


threading.Thread(target=relay, args=("up", sys.stdin.buffer, child.stdin), daemon=True).start()
relay("down", child.stdout, sys.stdout.buffer)
os._exit(child.wait())
