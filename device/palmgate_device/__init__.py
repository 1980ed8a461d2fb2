"""The appliance: command line, door, access rules, hardware, console and bridges."""
