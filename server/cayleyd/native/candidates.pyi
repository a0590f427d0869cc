# Only other kernels use this module; see `offers.pxd`.
