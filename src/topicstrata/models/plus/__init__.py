"""The parts that NSEM-GMHTM+ adds to the model of the paper."""
