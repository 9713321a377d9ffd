// Like <assert.h>, this takes effect each time that it is included.
#undef assert
#ifdef NDEBUG
#define assert(...) OpwrightAssert()
#else
#define assert(...) OW_CHECK(__VA_ARGS__)
#endif
