"""OSDP: the terminal as a card reader on an access panel's bus."""
