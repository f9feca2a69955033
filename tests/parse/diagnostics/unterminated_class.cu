struct Point {
  int x, y;
} // error: expected ';' after this definition
__global__ void run(Point *out) { out->x = 1; }
