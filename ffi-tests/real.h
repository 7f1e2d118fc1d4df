// `real` and F(name), the float type and its function. Define REAL as 32 or 64 first.
#define JOIN(a, b) a##b
#define EXPAND(a, b) JOIN(a, b)
#define F(name) EXPAND(name##_f, REAL)
#if REAL == 32
typedef float real;
#else
typedef double real;
#endif
