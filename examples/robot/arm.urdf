<?xml version="1.0"?>
<!-- An arm that hangs from a ceiling and holds a load, whose mass is only a guess. -->
<robot name="arm">
  <link name="ceiling"/>
  <joint name="turn" type="continuous">
    <parent link="ceiling"/><child link="column"/>
    <origin xyz="0 0 1"/><axis xyz="0 0 1"/><dynamics damping="0.2"/>
  </joint>
  <link name="column">
    <inertial>
      <origin xyz="0 0 -0.05"/><mass value="3"/>
      <inertia ixx="0.02" iyy="0.02" izz="0.03" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="shoulder" type="continuous">
    <parent link="column"/><child link="upper"/>
    <origin xyz="0.1 0 -0.1"/><axis xyz="0 1 0"/><dynamics damping="0.5"/>
  </joint>
  <link name="upper">
    <inertial>
      <origin xyz="0 0 -0.2"/><mass value="2"/>
      <inertia ixx="0.03" iyy="0.03" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="elbow" type="continuous">
    <parent link="upper"/><child link="fore"/>
    <origin xyz="0 0 -0.4"/><axis xyz="0 1 0"/><dynamics damping="0.3"/>
  </joint>
  <link name="fore">
    <inertial>
      <origin xyz="0 0 -0.15"/><mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="grip" type="fixed">
    <parent link="fore"/><child link="load"/>
    <origin xyz="0 0 -0.35"/>
  </joint>
  <link name="load">
    <inertial>
      <mass value="0.5"/>
      <inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
</robot>
