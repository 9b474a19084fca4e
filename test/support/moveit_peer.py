"""The peer, keeping a planning scene by MoveIt's rules for a diff."""

from moveit_msgs.msg import AttachedCollisionObject, CollisionObject, PlanningSceneComponents
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from peer import Peer, emit, main


class MoveItPeer(Peer):
    def serve(self, ids):
        self.objects = {name: CollisionObject(id=name) for name in ids}
        self.attached = {}
        self.node.create_service(ApplyPlanningScene, 'apply_planning_scene', self.apply)
        self.node.create_service(GetPlanningScene, 'get_planning_scene', self.get)

    def servo(self):
        """Answers for an empty scene of its own."""
        self.node.create_service(GetPlanningScene, 'get_planning_scene', lambda _, response: response)

    def attach(self, name):
        self.attached[name] = self.objects.pop(name)

    def detach(self, name):
        self.objects.setdefault(name, self.attached.pop(name))

    def reset(self):
        self.objects = {'table': self.objects['table']}

    def forget_camera(self):
        self.streams.clear()

    def scene(self):
        return list(self.objects.values())

    def apply(self, request, response):
        emit('applied', request.scene)
        if not request.scene.is_diff:
            self.objects.clear()
        response.success = True
        for each in request.scene.world.collision_objects:
            if each.operation == CollisionObject.ADD and len(each.primitives) == len(each.primitive_poses) > 0:
                self.objects[each.id] = each
            elif each.operation == CollisionObject.REMOVE and not each.id:
                self.objects.clear()
            elif each.operation != CollisionObject.REMOVE or self.objects.pop(each.id, None) is None:
                response.success = False
        return response

    def get(self, request, response):
        if request.components.components & PlanningSceneComponents.WORLD_OBJECT_NAMES:
            response.scene.world.collision_objects = [CollisionObject(id=name) for name in self.objects]
        if request.components.components & PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS:
            held = [AttachedCollisionObject(object=each) for each in self.attached.values()]
            response.scene.robot_state.attached_collision_objects = held
        return response


main(MoveItPeer)
