"""What `palmlatch-train push` and `palmlatch model receive` agree on.

The bundle goes to the standard input. Progress comes back in lines, and the last names the model.
"""

RECEIVE = "palmlatch model receive"
RECEIVE_OLDER = f"{RECEIVE} --allow-older"
ACTIVE = "Active: "  # starts the last line, if all went well
