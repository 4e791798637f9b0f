/* Tells ptxe's static runtime which toolkit links it.

   `ptxe exec` puts this folder first in nvcc's search. At each link nvcc compiles a stub that
   includes this name, and only that stub is compiled with the toolkit's version. */
#pragma GCC system_header
#include_next <fatbinary_section.h>

#if defined(REGISTERLINKBINARYFILE) && defined(__CUDACC_VER_MAJOR__) && !defined(PTXE_LINKING_TOOLKIT)
#define PTXE_LINKING_TOOLKIT __CUDACC_VER_MAJOR__
extern "C" {
__attribute__((weak, visibility("hidden"))) unsigned ptxe_linking_toolkit = PTXE_LINKING_TOOLKIT;
}
#endif
