"""The dissertation's matcher (chapter 4): three planes of neurons, a spotlight, bind and latch."""
