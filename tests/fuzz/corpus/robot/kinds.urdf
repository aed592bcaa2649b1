<robot name="r">
<material name="m"><color rgba="1 0 0 1"/></material>
<link name="world"/><link name="e"/><link name="f"/>
<link name="a"><collision><geometry><box size="1 1 1"/></geometry></collision><visual><geometry><mesh filename="package://p/x.dae"/></geometry><material name="m"/></visual></link>
<link name="b"><inertial><origin xyz="0 0 1" rpy="1 2 3"/><mass value="1"/><inertia ixx="1" iyy="2" izz="2" ixy="0.1"/></inertial></link>
<link name="c"><inertial><mass value="2"/></inertial><collision><geometry><cylinder radius="1" length="2"/></geometry></collision></link>
<link name="d"><collision><geometry><sphere radius="1"/></geometry></collision></link>
<joint name="e" type="fixed"><parent link="world"/><child link="e"/></joint>
<joint name="a" type="revolute"><parent link="e"/><child link="a"/><axis xyz="0 1 0"/><limit lower="1" upper="2" effort="3"/><dynamics damping="1" friction="1"/></joint>
<joint name="b" type="prismatic"><parent link="a"/><child link="b"/><origin xyz="1 0 0"/><mimic joint="a" multiplier="2" offset="1"/></joint>
<joint name="c" type="planar"><parent link="b"/><child link="c"/></joint>
<joint name="d" type="floating"><parent link="c"/><child link="d"/></joint>
<joint name="f" type="fixed"><parent link="c"/><child link="f"/></joint>
</robot>
