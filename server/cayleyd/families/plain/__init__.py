"""CayleyPy's families that bring no methods of their own, with its names for the moves.

Their members are solved as a user's generators are, and so may be recognised as another family's.
"""

from cayleyd.families.plain import classes, cycles, swaps

FORMS = *swaps.FORMS, *cycles.FORMS, *classes.FORMS
