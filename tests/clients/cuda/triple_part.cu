#include "triple_part.cuh"
