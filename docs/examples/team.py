"""An arm and a cart, each with an agent of its own, taught by a function: `python team.py`."""

import tempfile
import threading
import time
from pathlib import Path

import tutela

TASK = Path(__file__).with_name("team.toml")


def script(question: tutela.Question) -> str:
    """The scripted teacher. An unknown value is `None`, and then it is best to wait."""
    state = question.state
    if question.role == "arm":
        return "load" if state["parcel_ready"] and state["cart_free"] else "wait"
    return "deliver" if state["free"] is False else "wait"


def drive(speed: float) -> None:
    """Stands in for the cart's motors."""
    print(f"the cart's speed is {speed:g}")


def deliver(cart: tutela.Robot) -> None:
    """A long action, during which the cart says that it is there, and heeds a pause."""
    metres = 0.0
    try:
        while metres < 0.3:
            speed = 0.0 if cart.alive().paused else 1.0
            drive(speed)
            time.sleep(0.1)
            metres += speed * 0.1
    finally:
        drive(0)


def work(arm: tutela.Robot, cart: tutela.Robot) -> None:
    parcels, delivered, is_loaded = 3, 0, False
    while delivered < 3:
        # The arm does not observe the cart. It hears what the cart shares.
        if arm.decide({"parcel_ready": parcels > 0}).action == "load" and not is_loaded:
            parcels, is_loaded = parcels - 1, True
        if cart.decide({"free": not is_loaded}).action == "deliver":
            deliver(cart)
            delivered, is_loaded = delivered + 1, False
            print(f"delivered parcel {delivered}")
        time.sleep(0.1)


with (
    tempfile.TemporaryDirectory() as data,
    tutela.Hub(TASK, f"{data}/hub") as hub,
    tutela.Agent(hub.url, hub.add_token("arm", "robot"), f"{data}/arm") as on_arm,
    tutela.Agent(hub.url, hub.add_token("cart", "robot"), f"{data}/cart") as on_cart,
):
    done = threading.Event()
    teaching = threading.Thread(target=lambda: hub.teacher.answer_with(script, until=done))
    teaching.start()
    try:
        work(
            on_arm.robot("arm", role="arm", team="dock-1"),
            on_cart.robot("cart", role="cart", team="dock-1"),
        )
    finally:
        done.set()
        teaching.join()
    for lesson in hub.teacher.lessons():
        print(f"{lesson.role}: {lesson.state} -> {lesson.action}")
