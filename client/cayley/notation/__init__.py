"""How people write moves and states: cube notation, facelets, algorithms and move metrics."""
