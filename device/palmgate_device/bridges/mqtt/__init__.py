"""MQTT, in the shape that Home Assistant discovers."""
