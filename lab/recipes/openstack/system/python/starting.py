"""Lets the workers load while the services that they need are still starting."""

import pathlib
import socket
import time

RABBITMQ, KEYSTONE, PLACEMENT = 5672, 5000, 8778


def wait_for(*ports):
    for port in ports:
        while not is_open(port):
            time.sleep(0.1)


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stay_ready(name):
    pathlib.Path(f"/run/{name}.ready").touch()
    while True:
        time.sleep(3600)
