FLAGS = -O2 -arch=sm_60 -Iinclude -I$(CUDA_PATH)/include -Xcompiler -Wall

program: main.o kernels.o libparts.a
	nvcc $(FLAGS) -L. -lparts main.o kernels.o -L$(CUDA_PATH)/lib64 -lcudart -o $@
libparts.a: library.o
	nvcc -lib $^ -o $@
%.o: src/%.cu
	nvcc $(FLAGS) -MMD -dc $< -o $@
%.o: src/%.cpp
	nvcc $(FLAGS) -c $< -o $@
-include *.d
