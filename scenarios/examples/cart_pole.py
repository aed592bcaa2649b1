"""Balances the pole of cart_pole.yaml, and brings the cart back to the middle of its rail."""

import json
import math
import sys

for line in sys.stdin:
    joints = json.loads(line)["joints"]
    cart, pole = joints["rail"], joints["hinge"]
    # A positive angle leans towards -x, so the cart must go that way to get under the pole.
    lean, turn = math.radians(pole["position"]), math.radians(pole["velocity"])
    force = -50 * lean - 12 * turn + 4 * cart["position"] + 6 * cart["velocity"]
    print(json.dumps([{"target": "rail", "effort": force}]), flush=True)
