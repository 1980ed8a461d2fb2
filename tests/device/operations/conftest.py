from support.office import clock, office

__all__ = ["clock", "office"]
