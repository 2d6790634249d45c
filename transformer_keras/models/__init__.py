"""The networks. No file is read or written here.

Shapes: B batch, S source length, T target length, D width, H heads, K beams, V vocabulary.
"""
