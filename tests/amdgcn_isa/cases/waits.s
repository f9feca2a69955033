; chips: gfx90a gfx942 gfx950
; result: 2 * (lane + 5)
v_add_u32 v2, 5, v0
global_store_dword v15, v2, s[2:3]
s_nop 0
global_load_dword v3, v15, s[2:3]
global_load_dword v4, v15, s[2:3]
s_waitcnt vmcnt(1) ; missing wait: v3
ds_write_b32 v15, v3
s_waitcnt lgkmcnt(0) ; other waves may not see 'ds_write_b32
s_barrier
ds_read_b32 v5, v15
s_load_dword s4, s[0:1], 0
s_waitcnt lgkmcnt(1)
s_waitcnt lgkmcnt(0) ; missing wait: v5
v_mov_b32 v1, v5
s_waitcnt vmcnt(0) ; missing wait: v4
v_add_u32 v1, v1, v4
v_mov_b32 v6, s2
v_mov_b32 v7, s3
flat_load_dword v8, v[6:7]
s_waitcnt vmcnt(0)
s_waitcnt lgkmcnt(0) ; missing wait: v8
v_mov_b32 v8, 0
