"""The rest of a robot, for the tests of the ROS node. It runs in the Python that has rclpy.

Each line of its input is `{"publish" | "listen" | "silence": topic, "type", "fields", "latched"}`.
It writes each message that it hears as a line of its output.
"""

import json
import queue
import sys
import threading

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from tutela.ros import fields
from tutela.ros.messages import build, message_class

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def write(topic, message):
    heard = {"topic": topic, "stamp": fields.stamp(message), **dict(fields.leaves(message))}
    print(json.dumps(heard), flush=True)


def obey(order):
    if topic := order.get("silence"):
        del repeated[topic]
        return
    kind = message_class(order["type"])
    if topic := order.get("listen"):
        node.create_subscription(kind, topic, lambda message: write(topic, message), 100)
        return
    topic, message = order["publish"], build(kind, order["fields"])
    if topic not in publishers:
        qos = LATCHED if order.get("latched") else qos_profile_sensor_data
        publishers[topic] = node.create_publisher(kind, topic, qos)
    if order.get("latched"):
        publishers[topic].publish(message)
    else:
        repeated[topic] = message


def tick():
    while not orders.empty():
        obey(json.loads(orders.get()))
    for topic, message in repeated.items():
        if topic == "/clock":
            message.clock.sec += 1
        publishers[topic].publish(message)


def read_orders():
    for line in sys.stdin:
        orders.put(line)


orders, publishers, repeated = queue.SimpleQueue(), {}, {}
threading.Thread(target=read_orders, daemon=True).start()
rclpy.init()
node = rclpy.create_node("peer")
node.create_timer(0.05, tick)
rclpy.spin(node)
