"""Optional links to the building: MQTT, an OSDP access panel, and monitoring."""
