import logging

logger = logging.getLogger("opwright.torch")
