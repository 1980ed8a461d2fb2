"""The web console, its HTTP API and the door screen: a process of their own beside the door."""
