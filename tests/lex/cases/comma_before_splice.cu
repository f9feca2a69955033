#define PAIR(a,\
 b) a,\
b
PAIR(1,\
2)
