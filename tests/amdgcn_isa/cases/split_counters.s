; chips: gfx1201
; result: lane + 9
global_store_b32 v15, v0, s[2:3]
s_wait_storecnt 0 ; other waves may not see 'global_store_b32
s_barrier_signal -1
s_barrier_wait -1
global_load_b32 v2, v15, s[2:3]
s_wait_dscnt 0
s_wait_loadcnt 0 ; missing wait: v2
s_mov_b32 s4, 1
v_add_nc_u32 v2, s4, v2
s_mov_b32 s5, 7
s_wait_alu 0xfffe ; a scalar write of its SGPR needs s_wait_alu
v_add_nc_u32 v2, s5, v2
v_cmp_le_u32 s4, 0, v0
s_wait_alu 0xf1ff ; a vector write of its SGPR needs s_wait_alu
v_add_co_ci_u32 v1, null, 0, v2, s4
