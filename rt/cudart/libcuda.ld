/* NVIDIA's libcuda is shared, so makefiles name nothing that it needs. */
INPUT(libcudart_static.a -lm -lpthread -ldl)
