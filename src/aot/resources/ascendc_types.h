// On Arm's bare-metal compilers int32_t is a long. Kernels are written for one where it is an int.
#if defined(__INT32_TYPE__) && __SIZEOF_INT__ == 4 && __SIZEOF_LONG__ == 4
#undef __INT32_TYPE__
#undef __UINT32_TYPE__
#define __INT32_TYPE__ int
#define __UINT32_TYPE__ unsigned int
#endif
