<?xml version="1.0"?>
<!-- An arm of seven joints and 17 kg, which stands 1.27 m tall with all of them at 0. -->
<robot name="arm">
  <material name="orange"><color rgba="0.95 0.5 0.1 1"/></material>
  <material name="grey"><color rgba="0.4 0.42 0.45 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.075"/><mass value="5"/>
      <inertia ixx="0.0195" iyy="0.0195" izz="0.0202" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.075"/><geometry><cylinder radius="0.09" length="0.15"/></geometry>
      <material name="grey"/>
    </visual>
    <collision><origin xyz="0 0 0.075"/><geometry><cylinder radius="0.09" length="0.15"/></geometry></collision>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.15"/><axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="300" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.1"/><mass value="4"/>
      <inertia ixx="0.0182" iyy="0.0182" izz="0.0098" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><cylinder radius="0.07" length="0.2"/></geometry>
      <material name="orange"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.07" length="0.2"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="300" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0 0.1"/><mass value="4"/>
      <inertia ixx="0.0176" iyy="0.0176" izz="0.00845" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><cylinder radius="0.065" length="0.2"/></geometry>
      <material name="grey"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.065" length="0.2"/></geometry></collision>
  </link>
  <joint name="upper_roll" type="revolute">
    <parent link="upper_arm"/><child link="upper_sleeve"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="150" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="upper_sleeve">
    <inertial>
      <origin xyz="0 0 0.1"/><mass value="3"/>
      <inertia ixx="0.0127" iyy="0.0127" izz="0.0054" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><cylinder radius="0.06" length="0.2"/></geometry>
      <material name="orange"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.06" length="0.2"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_sleeve"/><child link="forearm"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="150" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0 0 0.1"/><mass value="2.5"/>
      <inertia ixx="0.0102" iyy="0.0102" izz="0.00378" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry>
      <material name="grey"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.055" length="0.2"/></geometry></collision>
  </link>
  <joint name="fore_roll" type="revolute">
    <parent link="forearm"/><child link="fore_sleeve"/><origin xyz="0 0 0.2"/><axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="80" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="fore_sleeve">
    <inertial>
      <origin xyz="0 0 0.1"/><mass value="1.8"/>
      <inertia ixx="0.00713" iyy="0.00713" izz="0.00225" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.1"/><geometry><cylinder radius="0.05" length="0.2"/></geometry>
      <material name="orange"/>
    </visual>
    <collision><origin xyz="0 0 0.1"/><geometry><cylinder radius="0.05" length="0.2"/></geometry></collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="fore_sleeve"/><child link="wrist"/><origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-2.0944" upper="2.0944" effort="40" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="wrist">
    <inertial>
      <origin xyz="0 0 0.04"/><mass value="1.5"/>
      <inertia ixx="0.00156" iyy="0.00156" izz="0.00152" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.04"/><geometry><cylinder radius="0.045" length="0.08"/></geometry>
      <material name="grey"/>
    </visual>
    <collision><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.045" length="0.08"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/><child link="flange"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
    <limit lower="-3.0543" upper="3.0543" effort="40" velocity="2"/><dynamics damping="0.5"/>
  </joint>

  <link name="flange">
    <inertial>
      <origin xyz="0 0 0.02"/><mass value="0.4"/>
      <inertia ixx="0.000213" iyy="0.000213" izz="0.00032" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.02"/><geometry><cylinder radius="0.04" length="0.04"/></geometry>
      <material name="orange"/>
    </visual>
    <collision><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.04" length="0.04"/></geometry></collision>
  </link>
  <joint name="mount" type="fixed">
    <parent link="flange"/><child link="tool"/><origin xyz="0 0 0.04"/>
  </joint>

  <link name="tool"/>
</robot>
